//! Closures that must not compile.

struct Refund;

fn main() {
    let _ = evalgate::harness!()
        .target("struct", |_| Refund)
        .target("result", |_| "1".parse::<u8>())
        .target("future", |_| async { "text" })
        .async_target("plain", |_| "text")
        .async_target("struct", |_| async { Refund })
        .metric("count", 1, |sample| sample.output().len());
}
