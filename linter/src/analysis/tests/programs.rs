//! Small random programs over integers, which can be written in each language and run.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::Language::{self, Cpp, Python, Rust};
use crate::domain::Width;

pub const VARIABLES: usize = 3;

#[derive(Clone, Debug)]
pub enum Expression {
    Variable(usize),
    Literal(i128),
    Binary(&'static str, Box<Expression>, Box<Expression>),
    Least(Box<Expression>, Box<Expression>),
    /// Through an unsigned type of so many bits, and back.
    Squeezed(u8, Box<Expression>),
}

#[derive(Clone, Debug)]
pub struct Test(Expression, &'static str, Expression);

#[derive(Clone, Debug)]
pub enum Statement {
    /// Binds a fresh name, whose interval is then checked.
    Watch(Expression),
    Assign(usize, &'static str, Expression),
    If(Test, Vec<Statement>, Vec<Statement>),
    ReturnIf(Test),
    Repeat(u8, Vec<Statement>),
}

fn expression() -> impl Strategy<Value = Expression> {
    let literal = prop_oneof![0..10_i128, 0..300_i128, 60_000..70_000_i128];
    let leaf = prop_oneof![2 => (0..VARIABLES).prop_map(Expression::Variable), 1 => literal.prop_map(Expression::Literal)];
    leaf.prop_recursive(2, 4, 2, |part| {
        let (part, operator) = (part.prop_map(Box::new), proptest::sample::select(&["+", "-", "*", "/", "%", "&", "|"][..]));
        prop_oneof![
            5 => (operator, part.clone(), part.clone()).prop_map(|(op, left, right)| Expression::Binary(op, left, right)),
            1 => (part.clone(), part.clone()).prop_map(|(left, right)| Expression::Least(left, right)),
            1 => (prop_oneof![Just(8), Just(16)], part).prop_map(|(bits, inner)| Expression::Squeezed(bits, inner)),
        ]
    })
}

pub fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let test = || {
        let order = proptest::sample::select(&["<", "<=", ">", ">=", "==", "!="][..]);
        (expression(), order, expression()).prop_map(|(left, op, right)| Test(left, op, right))
    };
    let assignment =
        (0..VARIABLES, proptest::sample::select(&["=", "+=", "-=", "*="][..]), expression());
    let simple = prop_oneof![
        3 => expression().prop_map(Statement::Watch),
        2 => assignment.prop_map(|(at, op, value)| Statement::Assign(at, op, value)),
        1 => test().prop_map(Statement::ReturnIf),
    ];
    let nested = simple.prop_recursive(2, 8, 3, move |inner| {
        prop_oneof![
            (test(), vec(inner.clone(), 1..4), vec(inner.clone(), 1..3))
                .prop_map(|(test, then, otherwise)| Statement::If(test, then, otherwise)),
            (0..4_u8, vec(inner, 1..4)).prop_map(|(trips, body)| Statement::Repeat(trips, body)),
        ]
    });
    vec(nested, 2..7)
}

/// All variables have one type. Python's have none.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub language: Language,
    pub width: Width,
}

impl Target {
    fn type_name(self, width: Width) -> String {
        match self.language {
            Rust => crate::library::numbers::spell(Rust, None, width),
            _ => format!("{}_t", width.dtype_name()),
        }
    }

    fn expression(self, expression: &Expression) -> String {
        let (of, own) = (|part| self.expression(part), self.type_name(self.width));
        match (expression, self.language) {
            (Expression::Variable(at), _) => format!("v{at}"),
            (Expression::Literal(value), Rust) => format!("{value}{own}"),
            (Expression::Literal(value), Cpp) => format!("static_cast<{own}>({value})"),
            (Expression::Literal(value), Python) => value.to_string(),
            (Expression::Binary("/", left, right), Python) => {
                format!("({} // {})", of(left), of(right))
            }
            (Expression::Binary(op, left, right), _) => {
                format!("({} {op} {})", of(left), of(right))
            }
            (Expression::Least(left, right), Rust) => format!("{}.min({})", of(left), of(right)),
            (Expression::Least(left, right), Cpp) => {
                format!("std::min({}, {})", of(left), of(right))
            }
            (Expression::Least(left, right), Python) => format!("min({}, {})", of(left), of(right)),
            (Expression::Squeezed(bits, inner), Rust) => {
                format!("({} as u{bits} as {own})", of(inner))
            }
            (Expression::Squeezed(bits, inner), Cpp) => {
                format!("static_cast<{own}>(static_cast<uint{bits}_t>({}))", of(inner))
            }
            (Expression::Squeezed(bits, inner), Python) => {
                format!("({} & {})", of(inner), (1 << bits) - 1)
            }
        }
    }

    fn block(
        self,
        head: &str,
        body: &[Statement],
        depth: usize,
        watched: &mut Vec<*const Statement>,
    ) -> String {
        let (pad, own) = ("    ".repeat(depth), self.type_name(self.width));
        let test = |Test(left, op, right): &Test| {
            format!("if ({} {op} {})", self.expression(left), self.expression(right))
        };
        let mut text = format!("{pad}{head}{}\n", if self.language == Python { ":" } else { " {" });
        for statement in body {
            let line = match (statement, self.language) {
                (Statement::Watch(value), language) => {
                    watched.push(statement);
                    let (name, value) = (format!("w{}", watched.len() - 1), self.expression(value));
                    match language {
                        Rust => format!("let {name} = {value};"),
                        Cpp => format!("{own} {name} = {value};"),
                        Python => format!("{name} = {value}"),
                    }
                }
                (Statement::Assign(at, op, value), _) => {
                    format!("v{at} {op} {};", self.expression(value))
                }
                (Statement::ReturnIf(it), Python) => format!("{}: return", test(it)),
                (Statement::ReturnIf(it), _) => format!("{} {{ return; }}", test(it)),
                (Statement::If(it, then, otherwise), _) => {
                    text += &(self.block(&test(it), then, depth + 1, watched)
                        + &self.block("else", otherwise, depth + 1, watched));
                    continue;
                }
                (Statement::Repeat(trips, body), language) => {
                    let head = match language {
                        Rust => format!("for _ in 0..{trips}"),
                        Cpp => format!("for (int i = 0; i < {trips}; i++)"),
                        Python => format!("for _ in range({trips})"),
                    };
                    text += &self.block(&head, body, depth + 1, watched);
                    continue;
                }
            };
            text += &format!("{pad}    {line}\n");
        }
        if self.language == Python { text } else { format!("{text}{pad}}}\n") }
    }

    /// With its watched statements, in the order of their names.
    pub fn write(self, body: &[Statement]) -> (String, Vec<*const Statement>) {
        let (own, mut watched) = (self.type_name(self.width), Vec::new());
        let head = match self.language {
            Rust => format!("fn f(mut v0: {own}, mut v1: {own}, mut v2: {own})"),
            Cpp => format!("void f({own} v0, {own} v1, {own} v2)"),
            Python => "def f(v0, v1, v2)".into(),
        };
        (self.block(&head, body, 0, &mut watched), watched)
    }

    /// `None` at a wrap or a division by zero. An interval holds up to there.
    fn apply(self, op: &str, left: i128, right: i128) -> Option<i128> {
        let floors = self.language == Python
            && (left < 0) != (right < 0)
            && left.checked_rem(right) != Some(0);
        let value = match op {
            "+" => left + right,
            "-" => left - right,
            "*" => left.checked_mul(right)?,
            "/" => left.checked_div(right)? - i128::from(floors),
            "%" => left.checked_rem(right)? + if floors { right } else { 0 },
            "&" => left & right,
            "|" => left | right,
            _ => right,
        };
        let range = self.width.range();
        (range.low..=range.high).contains(&value).then_some(value)
    }

    fn value(self, expression: &Expression, variables: &[i128]) -> Option<i128> {
        let of = |part| self.value(part, variables);
        match expression {
            Expression::Variable(at) => Some(variables[*at]),
            Expression::Literal(value) => Some(*value),
            Expression::Binary(op, left, right) => self.apply(op, of(left)?, of(right)?),
            Expression::Least(left, right) => Some(of(left)?.min(of(right)?)),
            // A negative number that is made unsigned has wrapped too.
            Expression::Squeezed(bits, inner) => {
                of(inner).filter(|it| *it >= 0).map(|it| it & ((1 << bits) - 1))
            }
        }
    }

    /// Notes what each watched statement computes. `None` once the run has ended.
    pub fn run(
        self,
        body: &[Statement],
        variables: &mut [i128],
        seen: &mut Vec<(*const Statement, i128)>,
    ) -> Option<()> {
        let holds = |Test(left, op, right): &Test, variables: &[i128]| {
            let order = self.value(left, variables)?.cmp(&self.value(right, variables)?);
            Some(match *op {
                "<" => order.is_lt(),
                "<=" => order.is_le(),
                ">" => order.is_gt(),
                ">=" => order.is_ge(),
                "==" => order.is_eq(),
                _ => order.is_ne(),
            })
        };
        for statement in body {
            match statement {
                Statement::Watch(value) => seen.push((statement, self.value(value, variables)?)),
                Statement::Assign(at, op, value) => {
                    variables[*at] = self.apply(
                        op.trim_end_matches('='),
                        variables[*at],
                        self.value(value, variables)?,
                    )?;
                }
                Statement::If(test, then, otherwise) => self.run(
                    if holds(test, variables)? { then } else { otherwise },
                    variables,
                    seen,
                )?,
                Statement::ReturnIf(test) => (!holds(test, variables)?).then_some(())?,
                Statement::Repeat(trips, body) => {
                    (0..*trips).try_for_each(|_| self.run(body, variables, seen))?
                }
            }
        }
        Some(())
    }
}
