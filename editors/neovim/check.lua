-- Does in Neovim what a user would, in an empty folder. `editors/check` runs it.

local function await(what, is_done)
  assert(vim.wait(60000, is_done, 20), "gave up waiting for " .. what)
  io.stdout:write("ok: ", what, "\n")
end

local function await_finding(rule)
  await(rule .. " in " .. vim.fn.expand("%"), function()
    local found = vim.diagnostic.get(0)
    return #found == 1 and found[1].code == rule
  end)
  local found = vim.diagnostic.get(0)[1]
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
end

local function await_no_finding(cause)
  await("no finding after " .. cause, function()
    return #vim.diagnostic.get(0) == 0
  end)
end

local function open(name, text)
  vim.fn.writefile(vim.split(text, "\n"), name)
  vim.cmd.edit(name)
end

local function apply(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
  await_no_finding(title)
end

local function assert_buffer_has(part)
  local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
  assert(text:find(part, 1, true), text)
end

vim.fn.writefile({}, "widthlint.toml")

open("frame.rs", [[
pub fn frame_bytes(slots: u32, hidden: u32) -> u64 {
    /* 😀 */ let bytes = (slots * hidden) as u64;
    bytes
}]])
await_finding("narrow-product")

vim.fn.search("\\* hidden")
vim.lsp.buf.hover()
await("the hover", function()
  local window = vim.b.lsp_floating_preview
  local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  return lines ~= nil and table.concat(lines):find("Breaks at") ~= nil
end)

apply("Fix")
assert_buffer_has("/* 😀 */ let bytes = ")
vim.cmd.undo()
await_finding("narrow-product")
vim.fn.writefile({ 'ignore = ["narrow-product"]' }, "widthlint.toml")
await_no_finding("a change of settings")

open("sampler.py", [[
import torch

class Sampler:
    def state_dict(self):
        return {"consumed_samples": torch.tensor(self.consumed_samples, dtype=torch.int32)}]])
await_finding("narrow-counter")
apply("Unsafe fix")
assert_buffer_has("torch.tensor(self.consumed_samples, dtype=torch.int64)}")

open("scale.cu", [[
__global__ void scale(float* out, int hidden_size, int num_tokens) {
    int token = blockIdx.x;
    out[token * hidden_size + threadIdx.x] *= 2.0f;
}
void launch(float* out, int hidden_size, int num_tokens) {
    scale<<<num_tokens, 128>>>(out, hidden_size, num_tokens);
}]])
await_finding("kernel-offset")
apply("Suppress")
assert_buffer_has("\n    // widthlint: ignore[kernel-offset]\n")
