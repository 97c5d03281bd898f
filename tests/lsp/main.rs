//! The language server, driven as an editor drives it: the real binary, over its pipes.

mod actions;
mod clients;
mod diagnostics;
mod editor;
mod hover;
mod lifecycle;
mod workspace;

/// `narrow-product` on line 1, with a safe fix.
const PRODUCT: &str = "\
pub fn frame_bytes(slots: u32, hidden: u32) -> u64 {
    let bytes = (slots * hidden) as u64;
    bytes
}
";

/// `narrow-counter` on line 5, with an unsafe fix.
const COUNTER: &str = "\
import torch


class Sampler:
    def state_dict(self):
        return {\"consumed_samples\": torch.tensor(self.consumed_samples, dtype=torch.int32)}
";

/// `kernel-offset` on line 2.
const KERNEL: &str = "\
__global__ void scale(float* out, int hidden_size, int num_tokens) {
    int token = blockIdx.x;
    out[token * hidden_size + threadIdx.x] *= 2.0f;
}
";

/// `narrow-id` on line 2, if the vocabulary passes 2^16.
const TOKEN_IDS: &str = "\
import numpy as np
def pack(tokenizer, text):
    return np.array(tokenizer.encode(text), dtype=np.uint16)
";
