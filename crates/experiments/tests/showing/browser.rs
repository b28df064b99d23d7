//! Pages as a browser lays them out.
#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::{card_pages, run_pages};

const QUIET: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                     --disable-background-networking --disable-component-update --dump-dom";
const MEASURE: &str = "<script>onload = () => document.body.textContent = 'overflow: ' + \
    [...document.querySelectorAll('iframe')].map(frame => {
        const page = frame.contentDocument.documentElement;
        page.querySelectorAll('details').forEach(it => it.open = true);
        return page.querySelector('h1') ? page.scrollWidth - page.clientWidth : 'empty';
    }).join(' ') + '.'</script>";

#[test]
#[ignore = "needs chromium on the PATH"]
fn no_page_scrolls_sideways_on_a_phone_a_tablet_or_a_laptop() {
    let pages = [
        run_pages::every_verb(),
        run_pages::marked_up(),
        run_pages::crowded(),
        run_pages::long_lived(),
        card_pages::troubled(),
    ];
    let framed = |page: &String| {
        let page = page.replace('&', "&amp;").replace('"', "&quot;");
        [320, 768, 1280].map(|width| format!("<iframe width={width} srcdoc=\"{page}\"></iframe>"))
    };
    let frames: Vec<_> = pages.iter().flat_map(framed).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.html");
    std::fs::write(
        &path,
        format!("<meta charset=utf-8>{MEASURE}{}", frames.concat()),
    )
    .unwrap();

    let is_root = path.metadata().unwrap().uid() == 0;
    let output = Command::new("chromium")
        .args(QUIET.split(' '))
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(&path)
        .output()
        .unwrap();
    let seen = String::from_utf8_lossy(&output.stdout);
    let none = vec!["0"; frames.len()].join(" ");
    assert!(seen.contains(&format!("overflow: {none}.")), "{seen:.2000}");
}
