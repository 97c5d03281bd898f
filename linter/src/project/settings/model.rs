//! A model's axes, from its Hugging Face `config.json`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

pub(super) type Axes = BTreeMap<&'static str, u64>;

/// Where a model of several parts keeps its language model.
const TEXT_CONFIGS: &[&str] =
    &["text_config", "llm_config", "language_config", "thinker_config", "decoder", "generator"];

/// The spellings of each `[scale]` key in the model families of `transformers`, and in ChatGLM.
/// Where a config has several, as for dense and expert layers, the largest holds.
const SPELLINGS: &[(&str, &str)] = &[
    ("hidden", "hidden_size d_model n_embd n_embed dim emb_dim"),
    (
        "intermediate",
        "intermediate_size intermediate_size_mlp moe_intermediate_size ffn_hidden_size \
         expert_ffn_hidden_size dense_intermediate_size shared_intermediate_size \
         shared_expert_intermediate_size moe_shared_expert_intermediate_size n_inner d_ff ffn_dim \
         encoder_ffn_dim decoder_ffn_dim",
    ),
    (
        "heads",
        "num_attention_heads num_heads n_heads n_head attention_heads encoder_attention_heads \
         decoder_attention_heads",
    ),
    ("head-dim", "head_dim attention_head_dim v_head_dim kv_channels d_kv"),
    (
        "layers",
        "num_hidden_layers num_layers n_layers n_layer num_decoder_layers encoder_layers \
         decoder_layers",
    ),
    ("experts", "num_experts num_local_experts n_routed_experts moe_num_experts"),
    // Plain `top_k` is a setting of the sampler.
    ("top-k", "num_experts_per_tok num_experts_per_token top_k_experts moe_top_k moe_topk moe_k"),
    (
        "sequence",
        "max_position_embeddings n_positions max_seq_len seq_length model_max_length \
         context_length max_source_positions max_target_positions",
    ),
    ("vocabulary", "vocab_size padded_vocab_size"),
];

/// The error follows the file's name in a sentence.
pub(super) fn axes(bytes: &[u8]) -> Result<Axes, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let root: Value = serde_json::from_str(&without_infinities(&text))
        .map_err(|error| format!("is not JSON: {error}"))?;
    let axes = root.as_object().map(axes_of).transpose()?.unwrap_or_default();
    if axes.is_empty() {
        return Err("gives no size of a model, such as `hidden_size` or `vocab_size`".into());
    }
    Ok(axes)
}

/// Python writes these into JSON, as in Mamba's `time_step_limit`.
fn without_infinities(text: &str) -> Cow<'_, str> {
    ["-Infinity", "Infinity", "NaN"].into_iter().fold(text.into(), |text, word| {
        if text.contains(word) { text.replace(word, "null").into() } else { text }
    })
}

fn axes_of(config: &Map<String, Value>) -> Result<Axes, String> {
    // DBRX keeps its experts apart.
    let tables = [Some(config), config.get("ffn_config").and_then(Value::as_object)];
    let size = |name: &str| {
        let values = tables.into_iter().flatten().filter_map(|table| table.get(name));
        values
            .map(|value| largest(name, value))
            .try_fold(None, |all, one| one.map(|it| it.max(all)))
    };
    let mut axes = Axes::new();
    for (key, names) in SPELLINGS {
        let sizes: Vec<_> = names.split_whitespace().map(size).collect::<Result<_, _>>()?;
        axes.extend(sizes.into_iter().flatten().max().map(|size| (*key, size)));
    }
    // DeepSeek's queries and keys have a part with positions and a part without.
    if let Some((plain, rotary)) = size("qk_nope_head_dim")?.zip(size("qk_rope_head_dim")?) {
        let width = axes.entry("head-dim").or_default();
        *width = plain.saturating_add(rotary).max(*width);
    }
    if let Some((&hidden, &heads)) = axes.get("hidden").zip(axes.get("heads")) {
        axes.entry("head-dim").or_insert(hidden.div_ceil(heads));
    }
    if let Some(inner) = TEXT_CONFIGS.iter().find_map(|name| config.get(*name)?.as_object()) {
        axes.extend(axes_of(inner)?);
    }
    Ok(axes)
}

/// A list has one size for each layer. Null, zero and -1 say that the model has no such axis.
fn largest(name: &str, value: &Value) -> Result<Option<u64>, String> {
    match value {
        Value::Null => Ok(None),
        Value::Array(list) => list.iter().try_fold(None, |all, it| Ok(largest(name, it)?.max(all))),
        _ => match value.as_f64().filter(|size| size.fract() == 0.0) {
            Some(size) => Ok(value.as_u64().or(Some(size as u64)).filter(|&size| size > 0)),
            None => Err(format!("has {value} for `{name}`, which is no whole number")),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::axes;

    fn read(json: &str) -> String {
        let axes = axes(json.as_bytes()).map(|axes| {
            Vec::from_iter(axes.iter().map(|(key, size)| format!("{key}={size}"))).join(" ")
        });
        axes.unwrap_or_else(|message| message)
    }

    #[test]
    fn each_family_is_read() {
        for (json, expected) in [
            (
                r#"{"n_embd": 768, "n_head": 12, "n_inner": null, "n_positions": 1024, "top_k": 50}"#,
                "head-dim=64 heads=12 hidden=768 sequence=1024",
            ),
            (
                r#"{"hidden_size": 7168, "num_attention_heads": 128, "intermediate_size": 18432,
                    "moe_intermediate_size": 2048, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64,
                    "v_head_dim": 128, "n_routed_experts": 256, "num_experts_per_tok": 8}"#,
                "experts=256 head-dim=192 heads=128 hidden=7168 intermediate=18432 top-k=8",
            ),
            (
                r#"{"d_model": 6144, "ffn_config": {"moe_num_experts": 16, "moe_top_k": 4}}"#,
                "experts=16 hidden=6144 top-k=4",
            ),
            (
                r#"{"hidden_size": 2048, "vocab_size": 9, "vision_config": {"num_heads": 16},
                    "thinker_config": {"text_config": {"hidden_size": 1024}}}"#,
                "hidden=1024 vocabulary=9",
            ),
            (
                "\u{feff}{\"intermediate_size\": [8, 16], \"num_experts\": 0, \"limit\": Infinity}",
                "intermediate=16",
            ),
        ] {
            assert_eq!(read(json), expected);
        }
    }

    #[test]
    fn a_fault_is_named() {
        assert!(read("{\n\"hidden_size\": 1,}").contains("is not JSON: trailing comma at line 2"));
        assert!(read("[]").contains("gives no size"));
        assert!(read(r#"{"bos_token_id": 1}"#).contains("gives no size"));
        assert!(read(r#"{"d_model": "wide"}"#).contains(r#"has "wide" for `d_model`"#));
    }
}
