use std::path::Path;

use crate::{check, findings};

const HEAD: &str = "import ctypes, multiprocessing, os, pickle\nimport numpy as np\nimport torch\n\
                    import torch.distributed as dist\n";

fn python(template: &str, cases: &[&str]) {
    check("a.py", &format!("{HEAD}{template}\n"), cases);
}

#[test]
fn a_dtype_that_decodes_bytes_stays() {
    python(
        "def end(data):\n file_sizes = @\n position = 0\n for size in file_sizes:\n  \
         position += size\n return position",
        &[
            "np.array(data, dtype=np.«int32→int64»)",
            "np.fromfile(data, dtype=np.int32)",
            "np.frombuffer(data, dtype=np.int32)",
            "np.memmap(data, dtype=np.int32)",
            "np.load(data).view(np.int32)",
            "torch.frombuffer(data, dtype=torch.int32)",
        ],
    );
}

#[test]
fn a_dtype_stays_if_its_bytes_go_anywhere() {
    let template = "def dump(array, out):\n array.tofile(out)\n\
                    def index(self, file_sizes, out):\n ends = np.cumsum(file_sizes, dtype=np.int32)\n @";
    python(
        template,
        &[
            "ends.tofile(out)",
            "out.write(ends[1:].tobytes())",
            "kept = ends.reshape(-1)\n out.write(kept)",
            "dump(ends, out)",
            "self.ends = ends\ndef save(self, out):\n self.ends.tofile(out)",
            "return ends\ndef save(out):\n index(None, [], out).tofile(out)",
            "import native\n native.fill(ends)",
            "out.fill(ends.ctypes.data)",
            "return np.fromfile(out, dtype=ends.dtype)",
        ],
    );
    python(
        &template.replace("int32", "«int32→int64»"),
        &[
            "np.save(out, ends)",
            "out.write(pickle.dumps(ends))",
            "out.write(str(ends.tolist()))",
            "return ends.reshape(-1)",
        ],
    );
    let found =
        findings(Path::new("a.py"), &format!("{HEAD}{}", template.replace('@', "dump(ends, out)")));
    assert!(found[0].help.contains("change both sides together"));
}

#[test]
fn one_side_of_a_collective_stays() {
    let template = "def share(state, rank, empty):\n \
                    size = torch.tensor([len(pickle.dumps(state))], dtype=torch.int32)\n @";
    python(
        template,
        &[
            "dist.broadcast(empty if rank else size, 0)",
            "dist.all_gather([empty] * 2, size)",
            "dist.send(size, 1)",
            "dist.all_reduce(empty if rank else size)",
            "if rank:\n  size = empty\n dist.all_reduce(size)",
        ],
    );
    python(&template.replace("int32", "«int32→int64»"), &["dist.all_reduce(size)"]);
}

#[test]
fn a_c_type_changes_only_in_a_cell_of_pythons_own() {
    python(
        "def measure(libc, header, path):\n @",
        &[
            "libc.abs(ctypes.c_int(os.path.getsize(path)))",
            "header.nbytes = ctypes.c_uint32(os.path.getsize(path))",
            "return multiprocessing.Value(ctypes.«c_int→c_int64», os.path.getsize(path))",
        ],
    );
}

#[test]
fn uint64_becomes_int64_only_for_what_fits() {
    python(
        "def state(step, seed):\n @\n return pickle.dumps(kept)",
        &[
            "kept = torch.tensor(7, dtype=torch.«uint64→int64»)",
            "kept = torch.tensor(step, dtype=torch.«uint64→int64»)",
            "kept = torch.tensor(seed, dtype=torch.«uint32→int64»)",
            "kept = torch.tensor(2**64 - 1, dtype=torch.uint64)",
            "kept = torch.tensor(seed, dtype=torch.uint64)",
            "kept = torch.zeros(1, dtype=torch.uint64)\n kept[0] = seed",
        ],
    );
}
