//! Expressions. None has a side effect, so one may be written twice.

use std::collections::HashMap;

use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, BinaryOperator, Expression, Handle, LocalVariable, MathFunction, RelationalFunction,
    SampleLevel, Scalar, ScalarKind, TypeInner, UnaryOperator, VectorSize,
};

use super::types::{Types, literal, member_name, narrowed, numbers, widened};
use super::unsupported;
use crate::Result;

type Operand = Handle<Expression>;

/// The expressions of a module's constants, or of one function, and the names that they can use.
pub(super) struct Scope<'a> {
    pub types: Types<'a>,
    expressions: &'a Arena<Expression>,
    resolve: Box<dyn Fn(Operand) -> &'a TypeResolution + 'a>,
    pub arguments: Vec<String>,
    pub variables: HashMap<Handle<LocalVariable>, String>,
    /// Those whose values have been given a name.
    pub named: HashMap<Operand, String>,
}

impl<'a> Scope<'a> {
    pub(super) fn of_module(types: Types<'a>, info: &'a ModuleInfo) -> Self {
        let expressions = &types.module.global_expressions;
        Self::new(types, expressions, Box::new(move |it| &info[it]))
    }

    pub(super) fn of_function(
        types: Types<'a>,
        function: &'a naga::Function,
        info: &'a FunctionInfo,
    ) -> Self {
        Self::new(
            types,
            &function.expressions,
            Box::new(move |it| &info[it].ty),
        )
    }

    fn new(
        types: Types<'a>,
        expressions: &'a Arena<Expression>,
        resolve: Box<dyn Fn(Operand) -> &'a TypeResolution + 'a>,
    ) -> Self {
        Self {
            types,
            expressions,
            resolve,
            arguments: Vec::new(),
            variables: HashMap::new(),
            named: HashMap::new(),
        }
    }

    /// The type of its value or, for a pointer, of what it points to.
    pub(super) fn kind(&self, operand: Operand) -> &'a TypeInner {
        match (self.resolve)(operand).inner_with(&self.types.module.types) {
            TypeInner::Pointer { base, .. } => self.types.inner(*base),
            value => value,
        }
    }

    /// The start of a statement that gives its value a name.
    pub(super) fn declare(&self, operand: Operand, name: &str) -> Result<String> {
        match (self.resolve)(operand) {
            TypeResolution::Handle(kind) => self.types.declare(*kind, name),
            TypeResolution::Value(inner) => Ok(format!("{} {name}", self.types.spell(inner)?)),
        }
    }

    /// Its text where nothing binds to it: as an argument, or as a whole statement's value.
    pub(super) fn whole(&self, operand: Operand) -> Result<String> {
        let text = self.text(operand)?;
        Ok(if is_in_brackets(&text) {
            text[1..text.len() - 1].to_owned()
        } else {
            text
        })
    }

    /// Its text, safe beside any operator.
    pub(super) fn text(&self, operand: Operand) -> Result<String> {
        if let Some(name) = self.named.get(&operand) {
            return Ok(name.clone());
        }
        let types = self.types;
        Ok(match self.expressions[operand] {
            Expression::Literal(value) => literal(value, types.dialect)?,
            Expression::Constant(constant) => {
                let name = &types.module.constants[constant].name;
                name.clone().ok_or_else(|| unsupported(constant))?
            }
            Expression::ZeroValue(kind) => types.zero(kind)?,
            Expression::Compose { ty, ref components } => {
                types.compose(ty, self.each(components)?)?
            }
            Expression::Splat { value, .. } | Expression::As { expr: value, .. } => {
                self.call(&types.spell(self.kind(operand))?, &[value])?
            }
            Expression::Bitcast { expr, .. } => self.bitcast(expr, self.kind(operand))?,
            Expression::FunctionArgument(index) => self.arguments[index as usize].clone(),
            Expression::LocalVariable(variable) => self.variables[&variable].clone(),
            Expression::Load { pointer } => self.text(pointer)?,
            Expression::Access { base, index } => self.item(base, &self.whole(index)?)?,
            Expression::AccessIndex { base, index } => match self.kind(base) {
                TypeInner::Struct { members, .. } => {
                    let member = member_name(&members[index as usize]);
                    format!("{}.{member}", self.text(base)?)
                }
                TypeInner::Vector { .. } | TypeInner::ValuePointer { .. } => {
                    format!("{}.{}", self.unswizzled(base)?, part(index as usize))
                }
                _ => self.item(base, &index.to_string())?,
            },
            Expression::Swizzle {
                size,
                vector,
                pattern,
            } => {
                let parts = pattern[..size as usize].iter().map(|&it| part(it as usize));
                format!("{}.{}", self.text(vector)?, parts.collect::<String>())
            }
            Expression::Unary { op, expr } => match op {
                UnaryOperator::Negate => format!("(-{})", self.text(expr)?),
                UnaryOperator::BitwiseNot => format!("(~{})", self.text(expr)?),
                UnaryOperator::LogicalNot if self.size(expr).is_some() => {
                    self.call("not", &[expr])?
                }
                UnaryOperator::LogicalNot => format!("(!{})", self.text(expr)?),
            },
            Expression::Binary { op, left, right } => self.binary(op, left, right, operand)?,
            Expression::Select {
                condition,
                accept,
                reject,
            } => self.select(condition, accept, reject)?,
            Expression::Relational {
                fun: fun @ (RelationalFunction::All | RelationalFunction::Any),
                argument,
            } => self.call(&format!("{fun:?}").to_lowercase(), &[argument])?,
            Expression::Math {
                fun,
                arg,
                arg1,
                arg2,
                ..
            } => {
                let arguments: Vec<_> = [Some(arg), arg1, arg2].into_iter().flatten().collect();
                self.math(fun, &arguments)?
            }
            Expression::ImageLoad {
                image,
                coordinate,
                level: Some(level),
                ..
            } => self.call("texelFetch", &[image, coordinate, level])?,
            Expression::ImageSample {
                image,
                coordinate,
                level: SampleLevel::Auto,
                ..
            } => self.call("texture", &[image, coordinate])?,
            Expression::ImageSample {
                image,
                coordinate,
                level: SampleLevel::Exact(level),
                ..
            } => self.call("textureLod", &[image, coordinate, level])?,
            ref other => return Err(unsupported(other)),
        })
    }

    pub(super) fn call(&self, function: &str, arguments: &[Operand]) -> Result<String> {
        Ok(format!("{function}({})", self.each(arguments)?.join(", ")))
    }

    fn each(&self, operands: &[Operand]) -> Result<Vec<String>> {
        operands.iter().map(|&it| self.whole(it)).collect()
    }

    fn size(&self, operand: Operand) -> Option<VectorSize> {
        match *self.kind(operand) {
            TypeInner::Vector { size, .. } => Some(size),
            _ => None,
        }
    }

    /// Its text, converted to as many numbers of another kind.
    fn converted(&self, operand: Operand, scalar: Scalar) -> Result<String> {
        if self.kind(operand).scalar() == Some(scalar) {
            return self.text(operand);
        }
        self.call(&numbers(scalar, self.size(operand)), &[operand])
    }

    /// An item of an array, a column of a matrix, or a part of a vector.
    fn item(&self, base: Operand, index: &str) -> Result<String> {
        let item = format!("{}[{index}]", self.unswizzled(base)?);
        Ok(match *self.kind(base) {
            TypeInner::Matrix { rows, .. } if self.types.is_padded(self.kind(base)) => {
                narrowed(&item, rows)
            }
            _ => item,
        })
    }

    /// A part of a padded matrix's column can be assigned to only in the whole column.
    fn unswizzled(&self, vector: Operand) -> Result<String> {
        let text = self.text(vector)?;
        let whole = text.strip_suffix(".xyz").or(text.strip_suffix(".xy"));
        Ok(whole.unwrap_or(&text).to_owned())
    }

    fn bitcast(&self, value: Operand, target: &TypeInner) -> Result<String> {
        let function = match [self.kind(value), target].map(TypeInner::scalar) {
            [Some(Scalar::F32), Some(Scalar::U32)] => "floatBitsToUint",
            [Some(Scalar::F32), Some(Scalar::I32)] => "floatBitsToInt",
            [Some(Scalar::U32), Some(Scalar::F32)] => "uintBitsToFloat",
            [Some(Scalar::I32), Some(Scalar::F32)] => "intBitsToFloat",
            _ => &self.types.spell(target)?,
        };
        self.call(function, &[value])
    }

    fn binary(
        &self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        result: Operand,
    ) -> Result<String> {
        use BinaryOperator::*;
        let scalar = self.kind(left).scalar().unwrap_or(Scalar::F32);
        let is_vector = self.size(left).is_some();
        let (symbol, comparison) = match operator {
            Add => ("+", None),
            Subtract => ("-", None),
            Multiply => ("*", None),
            Divide => ("/", None),
            Modulo => ("%", None),
            Equal => ("==", Some("equal")),
            NotEqual => ("!=", Some("notEqual")),
            Less => ("<", Some("lessThan")),
            LessEqual => ("<=", Some("lessThanEqual")),
            Greater => (">", Some("greaterThan")),
            GreaterEqual => (">=", Some("greaterThanEqual")),
            And | InclusiveOr if scalar == Scalar::BOOL && !is_vector => {
                (if operator == And { "&&" } else { "||" }, None)
            }
            And => ("&", None),
            InclusiveOr => ("|", None),
            ExclusiveOr => ("^", None),
            LogicalAnd => ("&&", None),
            LogicalOr => ("||", None),
            ShiftLeft => ("<<", None),
            ShiftRight => (">>", None),
        };
        if let Some(function) = comparison.filter(|_| is_vector) {
            return self.call(function, &[left, right]);
        }
        if scalar == Scalar::BOOL && is_vector {
            let a = self.converted(left, Scalar::U32)?;
            let b = self.converted(right, Scalar::U32)?;
            return Ok(format!(
                "{}({a} {symbol} {b})",
                self.types.spell(self.kind(left))?
            ));
        }
        let is_padded = |operand| self.types.is_padded(self.kind(operand));
        if operator == Multiply && (is_padded(left) || is_padded(right)) {
            return self.padded_product(left, right, self.kind(result));
        }
        let a = self.text(left)?;
        // Godot shifts only by a count of the same kind.
        let b = self.converted(right, scalar)?;
        Ok(match (operator, scalar.kind) {
            // GLSL leaves a negative number's remainder undefined.
            (Modulo, ScalarKind::Sint) => format!("({a} - {b} * ({a} / {b}))"),
            (Modulo, ScalarKind::Float) => format!("({a} - {b} * trunc({a} / {b}))"),
            _ => format!("({a} {symbol} {b})"),
        })
    }

    fn padded_product(&self, left: Operand, right: Operand, result: &TypeInner) -> Result<String> {
        let factor = |operand| match *self.kind(operand) {
            TypeInner::Vector { size, .. } => Ok(widened(&self.text(operand)?, size)),
            // The ones that this puts on the diagonal meet only the other's zeros.
            TypeInner::Matrix { columns, rows, .. }
                if columns == rows && rows != VectorSize::Quad =>
            {
                self.call("mat4", &[operand])
            }
            _ => self.text(operand),
        };
        let product = format!("({} * {})", factor(left)?, factor(right)?);
        Ok(match *result {
            TypeInner::Vector { size, .. } => narrowed(&product, size),
            _ if self.types.is_padded(result) => product,
            _ => self.types.spell(result)? + &product,
        })
    }

    fn select(&self, condition: Operand, accept: Operand, reject: Operand) -> Result<String> {
        if self.size(condition).is_none() {
            let [condition, accept, reject] = [condition, accept, reject].map(|it| self.text(it));
            return Ok(format!("({} ? {} : {})", condition?, accept?, reject?));
        }
        match self.kind(accept).scalar() {
            Some(Scalar::F32) => self.call("mix", &[reject, accept, condition]),
            // The difference may wrap, and the sum then wraps back.
            Some(scalar @ (Scalar::U32 | Scalar::I32)) => {
                let reject = self.text(reject)?;
                let choice = self.converted(condition, scalar)?;
                Ok(format!(
                    "({reject} + {choice} * ({} - {reject}))",
                    self.text(accept)?
                ))
            }
            other => Err(unsupported(other)),
        }
    }

    fn math(&self, function: MathFunction, arguments: &[Operand]) -> Result<String> {
        use MathFunction::*;
        let first = arguments[0];
        let name = match function {
            Saturate => return Ok(format!("clamp({}, 0.0, 1.0)", self.whole(first)?)),
            Dot if self.kind(first).scalar() != Some(Scalar::F32) => {
                let product = format!("({} * {})", self.text(first)?, self.text(arguments[1])?);
                let len = self.size(first).map_or(1, |size| size as usize);
                let terms: Vec<_> = (0..len)
                    .map(|at| format!("{product}.{}", part(at)))
                    .collect();
                return Ok(format!("({})", terms.join(" + ")));
            }
            Round => "roundEven",
            Unpack2x16snorm => "unpackSnorm2x16",
            Abs | Ceil | Clamp | Cos | Cross | Distance | Dot | Exp | Floor | Fract
            | InverseSqrt | Length | Max | Min | Mix | Normalize | Pow | Sign | Sin
            | SmoothStep | Sqrt | Step | Trunc => &format!("{function:?}").to_lowercase(),
            other => return Err(unsupported(other)),
        };
        self.call(name, arguments)
    }
}

fn part(index: usize) -> char {
    ['x', 'y', 'z', 'w'][index]
}

/// Whether its first character is a bracket that its last one closes.
fn is_in_brackets(text: &str) -> bool {
    let mut depth = 0;
    let closed_at = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    text.starts_with('(') && closed_at == Some(text.len() - 1)
}
