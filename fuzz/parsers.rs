//! Passes libFuzzer's inputs to the parser that the environment variable `UCIT_FUZZ` names.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let target = std::env::var("UCIT_FUZZ").expect("UCIT_FUZZ names a target");
    ucit::run_fuzz_target(&target, text);
});
