//! A function and its statements.

use std::collections::HashMap;

use naga::valid::FunctionInfo;
use naga::{Block, Expression, Function, Handle, Statement, TypeInner};

use super::expression::Scope;
use super::types::Types;
use super::unsupported;
use crate::Result;

struct Writer<'a> {
    function: &'a Function,
    scope: Scope<'a>,
    /// How often each name has been given out.
    uses: HashMap<String, usize>,
    /// What ends a round of each loop that is open.
    continuings: Vec<&'a Block>,
    depth: usize,
    text: String,
}

pub(super) fn write<'a>(
    types: Types<'a>,
    function: &'a Function,
    info: &'a FunctionInfo,
) -> Result<String> {
    let mut writer = Writer {
        function,
        scope: Scope::of_function(types, function, info),
        uses: HashMap::new(),
        continuings: Vec::new(),
        depth: 1,
        text: String::new(),
    };
    let mut parameters = Vec::new();
    for argument in &function.arguments {
        let name = writer.fresh(argument.name.as_deref());
        if !is_sampler(types.inner(argument.ty)) {
            parameters.push(types.declare(argument.ty, &name)?);
        }
        writer.scope.arguments.push(name);
    }
    for (handle, variable) in function.local_variables.iter() {
        let name = writer.fresh(variable.name.as_deref());
        let value = match variable.init {
            Some(value) => writer.scope.whole(value)?,
            None => types.zero(variable.ty)?,
        };
        writer.line(format!("{} = {value};", types.declare(variable.ty, &name)?));
        writer.scope.variables.insert(handle, name);
    }
    writer.block(&function.body)?;
    let result = match &function.result {
        Some(result) => types.name(result.ty)?,
        None => "void".to_owned(),
    };
    let name = function.name.as_deref().unwrap_or_default();
    let parameters = parameters.join(", ");
    Ok(format!(
        "{result} {name}({parameters}) {{\n{}}}\n",
        writer.text
    ))
}

fn is_sampler(kind: &TypeInner) -> bool {
    matches!(kind, TypeInner::Sampler { .. })
}

impl<'a> Writer<'a> {
    /// Godot lets no name hide another, so a local one ends as no keyword or user's uniform would.
    fn fresh(&mut self, name: Option<&str>) -> String {
        let name = name.unwrap_or("value").trim_matches('_');
        let uses = self.uses.entry(name.to_owned()).or_default();
        *uses += 1;
        match *uses {
            1 => format!("{name}_"),
            count => format!("{name}_{count}_"),
        }
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn block(&mut self, block: &'a Block) -> Result<()> {
        block.iter().try_for_each(|it| self.statement(it))
    }

    fn indented(&mut self, block: &'a Block) -> Result<()> {
        self.depth += 1;
        self.block(block)?;
        self.depth -= 1;
        Ok(())
    }

    /// Gives `value`, which is the text of `expression`, a name for all later uses.
    fn bind(&mut self, expression: Handle<Expression>, value: &str) -> Result<()> {
        let given = self.function.named_expressions.get(&expression);
        let name = self.fresh(given.map(String::as_str));
        self.line(format!(
            "{} = {value};",
            self.scope.declare(expression, &name)?
        ));
        self.scope.named.insert(expression, name);
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        match *statement {
            // What WGSL does not name is used before any variable changes, so it can wait until then.
            Statement::Emit(ref expressions) => {
                for expression in expressions.clone() {
                    let is_braced = self.scope.types.is_braced(self.scope.kind(expression))
                        && matches!(
                            self.function.expressions[expression],
                            Expression::Compose { .. }
                        );
                    if is_braced || self.function.named_expressions.contains_key(&expression) {
                        self.bind(expression, &self.scope.whole(expression)?)?;
                    }
                }
            }
            // Each name is unique, so a block needs no scope.
            Statement::Block(ref block) => self.block(block)?,
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => self.branch(condition, accept, reject)?,
            Statement::Loop {
                ref body,
                ref continuing,
                break_if: None,
            } => {
                self.line("while (true) {");
                self.continuings.push(continuing);
                self.indented(body)?;
                self.continuings.pop();
                self.indented(continuing)?;
                self.line("}");
            }
            Statement::Break => self.line("break;"),
            Statement::Continue => {
                if let Some(continuing) = self.continuings.last() {
                    self.block(continuing)?;
                }
                self.line("continue;");
            }
            Statement::Return { value: None } => self.line("return;"),
            Statement::Return { value: Some(value) } => {
                self.line(format!("return {};", self.scope.whole(value)?));
            }
            Statement::Store { pointer, value } => {
                let place = self.scope.text(pointer)?;
                self.line(format!("{place} = {};", self.scope.whole(value)?));
            }
            Statement::Call {
                function,
                ref arguments,
                result: Some(result),
            } => {
                let name = &self.scope.types.module.functions[function].name;
                let mut arguments = arguments.clone();
                arguments.retain(|&argument| !is_sampler(self.scope.kind(argument)));
                let call = self
                    .scope
                    .call(name.as_deref().unwrap_or_default(), &arguments)?;
                self.bind(result, &call)?;
            }
            ref other => return Err(unsupported(other)),
        }
        Ok(())
    }

    fn branch(
        &mut self,
        condition: Handle<Expression>,
        accept: &'a Block,
        reject: &'a Block,
    ) -> Result<()> {
        if accept.is_empty() {
            self.line(format!("if (!{}) {{", self.scope.text(condition)?));
        } else {
            self.line(format!("if ({}) {{", self.scope.whole(condition)?));
            self.indented(accept)?;
            if !reject.is_empty() {
                self.line("} else {");
            }
        }
        self.indented(reject)?;
        self.line("}");
        Ok(())
    }
}
