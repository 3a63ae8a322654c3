//! Declarations.

use super::{ExprId, Ident, Path, RefKind, StmtId, TypeId, Variables};
use crate::Span;

/// A declaration in a file, a namespace, a class or an interface.
#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub modifiers: Modifiers,
    pub metadata: Box<[Metadata]>,
    /// The whole declaration, without its metadata.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    /// `namespace a::b { items }`
    Namespace {
        path: Box<[Ident]>,
        items: Vec<Item>,
    },
    /// `using namespace a::b;`
    Using(Box<[Ident]>),
    Class(Class),
    Enum(Enum),
    /// `typedef type name;`, where the type is primitive.
    Typedef {
        ty: TypeId,
        name: Ident,
    },
    Funcdef(Signature),
    /// `import signature from "module";`
    Import {
        signature: Signature,
        module: String,
    },
    Function(Function),
    Variables(Variables),
    Property(Property),
}

/// The words before a declaration and after a parameter list. The parser accepts each only where the grammar has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub visibility: Visibility,
    pub is_shared: bool,
    pub is_external: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    /// `const` after the parameters of a method.
    pub is_const: bool,
    pub is_override: bool,
    pub is_explicit: bool,
    pub is_property: bool,
    pub is_deleted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

/// `[text]` before a declaration. The language gives it no meaning.
#[derive(Clone, Debug)]
pub struct Metadata {
    /// What stands between the brackets.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub kind: ClassKind,
    pub name: Ident,
    /// The `T` of `class box<T>`, in the host's declarations.
    pub type_parameters: Box<[Ident]>,
    /// `class@ Name`, in the dialect that has implicit handles.
    pub implicit_handle: bool,
    pub bases: Box<[Path]>,
    /// Functions, properties, variables and funcdefs; an interface has only the first two. `None` for `class Name;`.
    pub members: Option<Vec<Item>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Mixin,
    Interface,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Ident,
    /// The type after the colon.
    pub underlying: Option<TypeId>,
    /// `None` for `enum Name;`.
    pub values: Option<Vec<Enumerator>>,
}

#[derive(Clone, Debug)]
pub struct Enumerator {
    pub name: Ident,
    pub value: Option<ExprId>,
    pub metadata: Box<[Metadata]>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub kind: FunctionKind,
    pub signature: Signature,
    /// A block, or `None` where a `;` stands in its place.
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// A global function or a method.
    Plain,
    /// A member without a return type. Its name has not been compared with the class's.
    Constructor,
    /// `~Name()`
    Destructor,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// `None` for a constructor or destructor.
    pub return_type: Option<TypeId>,
    pub returns_reference: bool,
    pub name: Ident,
    /// The `T` of `T@ find<T>()`, in the host's declarations.
    pub type_parameters: Box<[Ident]>,
    /// Empty for `(void)`.
    pub params: Box<[Param]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub ty: TypeId,
    pub reference: Option<RefKind>,
    pub name: Option<Ident>,
    pub default: Option<ExprId>,
    /// Whether `...` follows it, in the host's declarations.
    pub is_repeated: bool,
    pub span: Span,
}

/// A virtual property: `type name { get { … } set { … } }`.
#[derive(Clone, Debug)]
pub struct Property {
    pub ty: TypeId,
    /// Whether `&` follows the type.
    pub is_reference: bool,
    pub name: Ident,
    pub accessors: Box<[Accessor]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Accessor {
    pub kind: AccessorKind,
    /// The word `get` or `set`.
    pub span: Span,
    pub modifiers: Modifiers,
    /// A block, or `None` where a `;` stands in its place.
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessorKind {
    Get,
    Set,
}
