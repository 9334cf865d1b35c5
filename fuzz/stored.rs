/// Reads `bytes` as a flow in the format that `name` gives, with `sidecar` beside it.
pub fn read(name: &str, bytes: &[u8], sidecar: Option<&[u8]>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    if let Some(sidecar) = sidecar {
        std::fs::write(folder.path().join(format!("{name}.json")), sidecar).unwrap();
    }
    let _ = eddyline::formats::read_flow_map(folder.path().join(name), &Default::default());
}
