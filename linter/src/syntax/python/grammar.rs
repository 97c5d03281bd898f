//! The kinds and fields of tree-sitter-python that the lowering reads.

use crate::syntax::tree::{self, grammar};

pub(super) type Node<'t> = tree::Node<'t, Syntax, Slot>;

grammar! {
    static GRAMMAR = tree_sitter_python::LANGUAGE;
    enum Syntax {
        AliasedImport = "aliased_import",
        ArgumentList = "argument_list",
        AsPattern = "as_pattern",
        Assert = "assert_statement",
        Assignment = "assignment",
        Attribute = "attribute",
        AugmentedAssignment = "augmented_assignment",
        Await = "await",
        Binary = "binary_operator",
        Block = "block",
        Boolean = "boolean_operator",
        Break = "break_statement",
        Call = "call",
        CaseClause = "case_clause",
        CasePattern = "case_pattern",
        Class = "class_definition",
        ClassPattern = "class_pattern",
        Colon = ":",
        Comparison = "comparison_operator",
        ConcatenatedString = "concatenated_string",
        Conditional = "conditional_expression",
        Continue = "continue_statement",
        Decorated = "decorated_definition",
        Decorator = "decorator",
        Dictionary = "dictionary",
        DictionaryComprehension = "dictionary_comprehension",
        DictionarySplat = "dictionary_splat",
        DottedName = "dotted_name",
        Elif = "elif_clause",
        Else = "else_clause",
        Error = "ERROR",
        Except = "except_clause",
        ExpressionList = "expression_list",
        ExpressionStatement = "expression_statement",
        False = "false",
        Finally = "finally_clause",
        Float = "float",
        For = "for_statement",
        ForClause = "for_in_clause",
        Function = "function_definition",
        FutureImport = "future_import_statement",
        Generator = "generator_expression",
        GenericType = "generic_type",
        Global = "global_statement",
        Identifier = "identifier",
        If = "if_statement",
        IfClause = "if_clause",
        Import = "import_statement",
        ImportFrom = "import_from_statement",
        Integer = "integer",
        Interpolation = "interpolation",
        KeywordArgument = "keyword_argument",
        KeywordPattern = "keyword_pattern",
        KeywordSeparator = "keyword_separator",
        Lambda = "lambda",
        List = "list",
        ListComprehension = "list_comprehension",
        ListPattern = "list_pattern",
        ListSplat = "list_splat",
        Match = "match_statement",
        MemberType = "member_type",
        NamedExpression = "named_expression",
        None = "none",
        Nonlocal = "nonlocal_statement",
        Not = "not_operator",
        Pair = "pair",
        Parenthesized = "parenthesized_expression",
        Pass = "pass_statement",
        PatternList = "pattern_list",
        PositionalSeparator = "positional_separator",
        Raise = "raise_statement",
        Return = "return_statement",
        Set = "set",
        SetComprehension = "set_comprehension",
        Slice = "slice",
        String = "string",
        StringContent = "string_content",
        Subscript = "subscript",
        True = "true",
        Try = "try_statement",
        Tuple = "tuple",
        TuplePattern = "tuple_pattern",
        Type = "type",
        TypeAlias = "type_alias_statement",
        TypeParameter = "type_parameter",
        Unary = "unary_operator",
        UnionPattern = "union_pattern",
        UnionType = "union_type",
        While = "while_statement",
        Wildcard = "wildcard_import",
        With = "with_statement",
        WithClause = "with_clause",
        Yield = "yield",
    }
    enum Slot {
        Alias = "alias",
        Alternative = "alternative",
        Argument = "argument",
        Arguments = "arguments",
        Attribute = "attribute",
        Body = "body",
        Condition = "condition",
        Consequence = "consequence",
        Definition = "definition",
        Function = "function",
        Guard = "guard",
        Key = "key",
        Left = "left",
        ModuleName = "module_name",
        Name = "name",
        Object = "object",
        Operator = "operator",
        Operators = "operators",
        Parameters = "parameters",
        ReturnType = "return_type",
        Right = "right",
        Subject = "subject",
        Subscript = "subscript",
        Superclasses = "superclasses",
        Type = "type",
        TypeParameters = "type_parameters",
        Value = "value",
    }
}

pub(super) fn first_named(node: Node) -> Option<Node> {
    node.named_children().next()
}

/// `a.b.c`, if the node is nothing but names and dots.
pub(super) fn dotted_name(node: Node) -> Option<crate::ir::Name> {
    match node.kind() {
        Syntax::Identifier => Some(node.text().into()),
        Syntax::Type | Syntax::Attribute | Syntax::MemberType | Syntax::DottedName => {
            let mut parts = node.named_children();
            let mut name = dotted_name(parts.next()?)?;
            for part in parts {
                name.push('.');
                name.push_str(part.text());
            }
            Some(name)
        }
        _ => None,
    }
}
