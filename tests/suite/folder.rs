//! A scratch folder to run the binary in.

use std::process::{Command, Output};

use serde_json::Value;

pub const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released");

pub fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a copy of each file in this folder of the repository.
    pub fn copy_of(source: &str) -> Self {
        let folder = Self::new();
        let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
        for entry in std::fs::read_dir(source).unwrap().map(Result::unwrap) {
            std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    /// With the files that are pinned for the latest release.
    pub fn released() -> Self {
        Self::copy_of("tests/released/2")
    }

    /// With the small files that are hard to read rightly.
    pub fn with_inputs() -> Self {
        Self::copy_of("tests/inputs")
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// A recipe whose paths are in this folder.
    pub fn recipe(&self, text: &str) -> eddyline::Result<eddyline::Recipe> {
        eddyline::Recipe::parse(text, self.0.path())
    }

    /// Why that recipe is refused.
    #[track_caller]
    pub fn refusal(&self, text: &str) -> String {
        self.recipe(text).expect_err(text).to_string()
    }

    /// The messages of a command that succeeds.
    #[track_caller]
    pub fn says(&self, line: &str) -> String {
        messages(&self.run(line))
    }

    pub fn sidecar(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(&format!("{name}.json"))).unwrap()
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_eddyline"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", messages(&output));
        output
    }

    /// The same command, after some words of shell.
    #[cfg(target_os = "linux")]
    pub fn under(&self, shell: &str, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args([
            "-c",
            &format!(r#"{shell} "$@""#),
            "sh",
            env!("CARGO_BIN_EXE_eddyline"),
        ]);
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let output = self.command(line).output().unwrap();
        assert!(
            output.status.code() == Some(2) && messages(&output).contains(cause),
            "{line}: {}",
            messages(&output)
        );
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_slice(&self.run(line).stdout).unwrap()
    }

    pub fn array(&self, name: &str) -> (Vec<u64>, Vec<f32>) {
        let file = npyz::NpyFile::new(std::fs::File::open(self.path(name)).unwrap()).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    pub fn image(&self, name: &str) -> image::DynamicImage {
        image::open(self.path(name)).unwrap()
    }
}
