//! `widthlint rule`.

use anyhow::{Error, Result};
use widthlint_linter::report::find_rule;
use widthlint_rules::RULES;

use crate::{Status, streams};

pub fn run(name: Option<&str>) -> Result<Status> {
    match name {
        Some(name) => streams::print(find_rule(RULES, name).map_err(Error::msg)?.page)?,
        None => streams::print(list())?,
    }
    Ok(Status::Clean)
}

fn list() -> String {
    let width = RULES.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    RULES.iter().map(|rule| format!("{:width$}  {}\n", rule.name, rule.summary)).collect()
}
