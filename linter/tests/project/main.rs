//! The project layer through its public interface, on real folders, with a stand-in rule.

mod baseline;
mod damage;
mod discovery;
mod encodings;
mod fixes;
mod imports;
mod notebooks;
mod settings;
mod suppressions;
mod tree;
mod upgrade;
