//! Generates the parsers from `grammar/`.

fn main() {
    let parsers = std::env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    lalrpop::Configuration::new()
        .set_in_dir("grammar")
        .set_out_dir(parsers)
        .emit_rerun_directives(true)
        .process()
        .expect("the grammars are valid");
    println!("cargo::rustc-check-cfg=cfg(fuzzing)");
    // The libraries are embedded, and a new file must trigger a rebuild too.
    println!("cargo::rerun-if-changed=grammar");
    println!("cargo::rerun-if-changed=libraries");
    println!("cargo::rerun-if-changed=starters");
}
