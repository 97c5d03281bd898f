//! The kinds of dimension, and the size that each plausibly has.

use super::{Given, Quantity, Scale};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Measure {
    Unknown,
    /// A hash, a pixel's value, a time: no count at all.
    Content,
    /// Ranks, taps, splits and the like.
    Few,
    ItemSize,
    TopK,
    Layers,
    Heads,
    HeadDim,
    Tile,
    Experts,
    Channels,
    Hidden,
    Intermediate,
    Vocabulary,
    /// The elements of one page of a cache.
    Page,
    /// The height or the width of an image.
    Side,
    /// The length of one name, row or record.
    Item,
    /// The bytes of one value or message.
    ItemBytes,
    /// The length of a collection of which nothing is known.
    Length,
    Blocks,
    /// A stride, until the index that it is multiplied by tells its axis.
    Stride,
    Batch,
    Sequence,
    Pages,
    BatchTokens,
    Steps,
    Samples,
    Tokens,
    Elements,
    Bytes,
    TokenId,
    ClassId,
    InstanceId,
    EmbeddingId,
}

/// Who decides how large it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    Model,
    Open,
    User,
    /// The user, and it spans a whole tensor, file, dataset or run.
    Whole,
}

struct Row {
    key: &'static str,
    noun: &'static str,
    quantity: Quantity,
    extent: Extent,
    /// Powers of two: a large but common size, and the most that is heard of.
    usual: u8,
    utmost: u8,
}

impl Measure {
    /// One for each key of `[scale]` that is the size of a dimension.
    #[rustfmt::skip]
    pub const KEYED: &[Self] = &[
        Self::BatchTokens, Self::Batch, Self::Sequence, Self::Hidden, Self::Intermediate,
        Self::Heads, Self::HeadDim, Self::Layers, Self::Experts, Self::TopK, Self::Vocabulary,
        Self::Elements, Self::Bytes, Self::Samples, Self::Tokens, Self::Steps, Self::ClassId,
        Self::EmbeddingId,
    ];

    #[rustfmt::skip]
    fn row(self) -> Row {
        use Extent::{Model, Open, User, Whole};
        use Quantity::{Dimension, Small};
        let (key, noun, quantity, extent, usual, utmost) = match self {
            Self::Unknown => ("", "", Dimension, Open, 8, 20),
            Self::Content => ("", "", Small, Model, 4, 7),
            Self::Few => ("", "", Small, Model, 3, 6),
            Self::ItemSize => ("", "bytes", Small, Model, 2, 3),
            Self::TopK => ("top-k", "routes", Small, Model, 3, 5),
            Self::Layers => ("layers", "layers", Small, Model, 6, 7),
            Self::Heads => ("heads", "heads", Small, Model, 5, 7),
            Self::HeadDim => ("head-dim", "elements", Dimension, Model, 7, 9),
            Self::Tile => ("", "", Dimension, Model, 7, 11),
            Self::Experts => ("experts", "experts", Dimension, Model, 8, 10),
            Self::Channels => ("", "channels", Dimension, Model, 8, 12),
            Self::Hidden => ("hidden", "elements", Dimension, Model, 12, 17),
            Self::Intermediate => ("intermediate", "elements", Dimension, Model, 13, 17),
            Self::Vocabulary => ("vocabulary", "elements", Dimension, Model, 17, 20),
            Self::Page => ("", "elements", Dimension, Model, 15, 19),
            Self::Side => ("", "pixels", Dimension, Open, 10, 17),
            Self::Item => ("", "", Dimension, Open, 10, 20),
            Self::ItemBytes => ("", "bytes", Quantity::Bytes, Open, 14, 34),
            Self::Length => ("", "entries", Dimension, Open, 14, 34),
            Self::Blocks => ("", "blocks", Dimension, Open, 14, 31),
            Self::Stride => ("", "elements", Dimension, Open, 12, 33),
            Self::Batch => ("batch", "batch entries", Quantity::Samples, User, 8, 17),
            Self::Sequence => ("sequence", "positions", Quantity::Tokens, User, 17, 22),
            Self::Pages => ("", "pages", Dimension, User, 18, 22),
            Self::BatchTokens => ("batch-tokens", "rows", Quantity::BatchTokens, User, 22, 26),
            Self::Steps => ("steps", "steps", Quantity::Steps, User, 26, 33),
            Self::Samples => ("samples", "samples", Quantity::Samples, Whole, 0, 0),
            Self::Tokens => ("tokens", "tokens", Quantity::Tokens, Whole, 0, 0),
            Self::Elements => ("tensor-elements", "elements", Quantity::Elements, Whole, 0, 0),
            Self::Bytes => ("bytes", "bytes", Quantity::Bytes, Whole, 0, 0),
            Self::TokenId => ("vocabulary", "token ids", Quantity::TokenId, Model, 0, 0),
            Self::ClassId => ("classes", "labels", Quantity::ClassId, Model, 0, 0),
            Self::InstanceId => ("classes", "object numbers", Quantity::ClassId, User, 0, 17),
            Self::EmbeddingId => ("embedding-rows", "embedding ids", Quantity::EmbeddingId, User, 0, 0),
        };
        Row { key, noun, quantity, extent, usual, utmost }
    }

    /// Its key under `[scale]`, if it has one.
    pub fn key(self) -> Option<&'static str> {
        Some(self.row().key).filter(|key| !key.is_empty())
    }

    /// What is counted, in the plural. Empty where that is not known.
    pub fn noun(self) -> &'static str {
        self.row().noun
    }

    pub fn quantity(self) -> Quantity {
        self.row().quantity
    }

    pub fn extent(self) -> Extent {
        self.row().extent
    }

    pub fn is_id(self) -> bool {
        self >= Self::TokenId
    }

    /// A large but common size, and the most that is heard of.
    pub fn amounts(self, scale: &Scale, given: &Given) -> (f64, f64) {
        let Row { usual, utmost, .. } = self.row();
        let (usual, utmost) = (1_u64 << usual, 1_u64 << utmost);
        let (usual, utmost) = match self {
            _ if let Some(size) = self.key().and_then(|key| given.size(key)) => (size, size),
            Self::Unknown => (usual.min(scale.dimension), scale.dimension),
            Self::Sequence | Self::Batch => {
                let most = Self::BatchTokens.key().and_then(|key| given.size(key));
                (usual.min(scale.batch_tokens), utmost.min(most.unwrap_or(utmost)))
            }
            Self::BatchTokens => (scale.batch_tokens, utmost),
            Self::Steps => (scale.steps, utmost),
            Self::Samples => (scale.samples, 0),
            Self::Tokens => (scale.tokens, 0),
            Self::Elements => (scale.tensor_elements, 0),
            Self::Bytes => (scale.bytes, 0),
            Self::TokenId => (scale.vocabulary, 0),
            Self::ClassId | Self::InstanceId => (scale.classes, utmost),
            Self::EmbeddingId => (scale.embedding_rows, 0),
            _ => (usual, utmost),
        };
        (usual as f64, utmost.max(usual) as f64)
    }
}

impl From<Quantity> for Measure {
    fn from(quantity: Quantity) -> Self {
        match quantity {
            Quantity::Bytes => Self::Bytes,
            Quantity::Elements => Self::Elements,
            Quantity::Samples => Self::Samples,
            Quantity::Tokens => Self::Tokens,
            Quantity::Steps => Self::Steps,
            Quantity::BatchTokens => Self::BatchTokens,
            Quantity::Dimension => Self::Item,
            Quantity::TokenId => Self::TokenId,
            Quantity::ClassId => Self::ClassId,
            Quantity::EmbeddingId => Self::EmbeddingId,
            Quantity::Small => Self::Few,
        }
    }
}

/// What a measure rests on, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    Nothing,
    /// A letter, a convention, or a word that often means something else.
    Guess,
    /// A name that says it: `file_size`, `num_tokens`.
    Name,
    /// Where the value came from.
    Origin,
    /// The project's settings.
    Settings,
}

impl Basis {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Nothing | Self::Guess => "a guess",
            Self::Name => "by its name",
            Self::Origin => "by where it comes from",
            Self::Settings => "by the settings",
        }
    }
}
