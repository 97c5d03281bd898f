//! The disk, under standard input and the fixes that are not saved yet.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use widthlint_linter::project::{Disk, Listing, SourceProvider};

use super::UNPOISONED;

#[derive(Default)]
pub struct Overlay(RwLock<HashMap<PathBuf, Vec<u8>>>);

impl Overlay {
    pub fn set(&self, path: &Path, bytes: Vec<u8>) {
        self.0.write().expect(UNPOISONED).insert(path.into(), bytes);
    }

    pub fn remove(&self, path: &Path) {
        self.0.write().expect(UNPOISONED).remove(path);
    }
}

impl SourceProvider for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let held = self.0.read().expect(UNPOISONED).get(path).cloned();
        held.map_or_else(|| Disk.read(path), Ok)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.read().expect(UNPOISONED).contains_key(path) || Disk.is_file(path)
    }

    fn list(&self, listing: &Listing) -> bool {
        let held: Vec<_> = self.0.read().expect(UNPOISONED).keys().cloned().collect();
        held.iter().filter(|path| !path.exists()).for_each(|path| listing.add(path));
        Disk.list(listing)
    }
}
