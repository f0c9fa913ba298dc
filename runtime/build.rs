//! Link options of `libtactus.so`.

fn main() {
    // Thread destructors and exit handlers point into the library, so `dlclose` must leave it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libtactus.so,-z,nodelete,-z,defs");
    // The plugins that come with Tactus lie beside it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-rpath,$ORIGIN");
}
