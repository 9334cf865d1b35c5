//! `bindgen MODULE NAME FOLDER` writes a module's JavaScript and its types. As a part of this workspace, it
//! always has the version of wasm-bindgen that the module was built with.

mod order;

use order::LinkOrder;
use walrus::ir::{BinaryOp, Binop, VisitorMut, dfs_pre_order_mut};
use wasm_bindgen_cli_support::Bindgen;

/// Replaces vectors' minima and maxima by their pseudo forms. Those differ only for NaN and for the sign
/// of zero, which the kernels leave to the processor, and on x86 they take one instruction and not eight.
struct PseudoExtremes;

impl VisitorMut for PseudoExtremes {
    fn visit_binop_mut(&mut self, instruction: &mut Binop) {
        instruction.op = match instruction.op {
            BinaryOp::F32x4Min => BinaryOp::F32x4PMin,
            BinaryOp::F32x4Max => BinaryOp::F32x4PMax,
            BinaryOp::F64x2Min => BinaryOp::F64x2PMin,
            BinaryOp::F64x2Max => BinaryOp::F64x2PMax,
            other => other,
        };
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, name, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE NAME FOLDER".into());
    };
    let mut output = Bindgen::new()
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate_output()?;
    for (_, function) in output.wasm_mut().funcs.iter_local_mut() {
        let entry = function.entry_block();
        dfs_pre_order_mut(&mut PseudoExtremes, function, entry);
    }
    let order = LinkOrder::of(output.wasm_mut());
    output.emit(folder)?;

    // The types are committed, and the names of closures change with every build.
    let path = format!("{folder}/{name}.d.ts");
    let types = std::fs::read_to_string(&path)?;
    let lines = types.split_inclusive('\n');
    let stable = lines.filter(|line| !line.contains("wasm_bindgen__"));
    std::fs::write(&path, stable.collect::<String>())?;

    let path = format!("{folder}/{name}_bg.wasm");
    Ok(std::fs::write(
        &path,
        order.restore(&std::fs::read(&path)?)?,
    )?)
}
