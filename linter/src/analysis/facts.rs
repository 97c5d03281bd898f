//! The analysed file, as rules see it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::eval::Analysis;
use super::hazard::Hazard;
use super::kernels::{OverfullGrid, WrappingOffsets};
use super::query::Query;
use super::rank::Site;
use super::resolve::{Arenas, Found, Resolver};
use super::waits::{AtomicMisuse, Ranked, Spin};
use super::{Assumptions, Subject};
use crate::Language;
use crate::ir::{Function, FunctionRole, Kind};
use crate::library::arrays::enables_x64;

/// All that a rule may ask about a file.
pub struct Facts<'a> {
    pub(super) query: Query<'a>,
    /// Every function with a body, in source order.
    pub(super) functions: Vec<Rc<Analysis<'a>>>,
    pub(super) sites: OnceCell<Vec<Site<'a>>>,
    pub(super) hazards: OnceCell<Vec<Hazard>>,
    pub(super) offsets: OnceCell<Vec<WrappingOffsets>>,
    pub(super) grids: OnceCell<Vec<OverfullGrid>>,
    pub(super) spins: OnceCell<Vec<Ranked<Spin>>>,
    pub(super) misuses: OnceCell<Vec<Ranked<AtomicMisuse>>>,
}

impl Facts<'_> {
    pub(super) fn with<T>(subject: Subject, work: impl FnOnce(&Facts) -> T) -> T {
        let with_x64 = (subject.module.language == Language::Python && enables_x64(subject.text))
            .then(|| Assumptions { jax_x64: true, ..subject.assumptions.clone() });
        let subject =
            Subject { assumptions: with_x64.as_ref().unwrap_or(subject.assumptions), ..subject };
        let arenas = Arenas::default();
        let query = Query::new(subject, Resolver::new(subject, &arenas));
        let file = query.resolver.checked;
        let mut order: Vec<_> = subject.module.functions.iter().collect();
        if query.language == Language::Python {
            order.sort_by_cached_key(|function| attribute_order(function));
        }
        let mut functions: Vec<_> =
            order.into_iter().filter_map(|item| query.analysis(Found { file, item })).collect();
        functions.sort_by_key(|analysis| analysis.function.item.span);
        work(&Facts {
            query,
            functions,
            sites: OnceCell::new(),
            hazards: OnceCell::new(),
            offsets: OnceCell::new(),
            grids: OnceCell::new(),
            spins: OnceCell::new(),
            misuses: OnceCell::new(),
        })
    }

    pub fn language(&self) -> Language {
        self.query.language
    }
}

/// Python's attributes get their types from assignments, so functions that make them go first.
fn attribute_order(function: &Function) -> u8 {
    let assigns_attribute = || {
        function.body.as_ref().is_some_and(|body| {
            body.nodes().any(|(_, node)| match node.kind {
                Kind::Assign { op: None, target, .. } => {
                    matches!(body.kind(target), Kind::Field { .. })
                }
                _ => false,
            })
        })
    };
    match function.role {
        _ if function.name.contains("init") => 0,
        FunctionRole::Script => 1,
        _ if assigns_attribute() => 1,
        _ => 2,
    }
}
