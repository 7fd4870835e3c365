//! Links the command line with a static C++ runtime where the compiler has one. Loading the shared library takes a
//! sixth of a run on a small puzzle.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(all(feature = "cli", feature = "sat", target_os = "linux"))]
    {
        use std::path::Path;
        let compiler = cc::Build::new().cpp(true).try_get_compiler()?;
        let printed = String::from_utf8(compiler.to_command().arg("-print-file-name=libstdc++.a").output()?.stdout)?;
        let (archive, folder) = (Path::new(printed.trim()), std::env::var("OUT_DIR")?);
        if archive.is_absolute() {
            // The linker prefers a shared library to an archive in the same folder.
            std::fs::write(Path::new(&folder).join("libstdc++.a"), std::fs::read(archive)?)?;
            println!("cargo::rustc-link-arg-bins=-L{folder}");
        }
    }
    Ok(())
}
