//! The `eddyline` command.

fn main() -> std::process::ExitCode {
    eddyline::cli::main()
}
