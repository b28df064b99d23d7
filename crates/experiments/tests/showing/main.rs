//! Pages and replays show what happened, at any size, and nothing else.

mod browser;
mod card_pages;
mod dials;
mod replays;
mod run_pages;

/// Markup that must reach the reader as text.
const MARKUP: &str = "</style><script>alert(1)</script><img src=x>{{ 7 * 7 }}";

/// What a reader sees: no tags, single spaces, and entities as the letters that they stand for.
fn visible(html: &str) -> String {
    let body = html.split_once("<body>").unwrap().1;
    let texts = body
        .split('<')
        .map(|it| it.split_once('>').map_or(it, |it| it.1));
    let words: Vec<_> = texts.flat_map(str::split_whitespace).collect();
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&#x27;", "'"),
        ("&#x2f;", "/"),
        ("&quot;", "\""),
    ];
    let decode = |text: String, (entity, letter)| text.replace(entity, letter);
    entities.into_iter().fold(words.join(" "), decode)
}

#[track_caller]
fn assert_says(html: &str, phrases: &[&str]) {
    let text = visible(html);
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in: {text}");
    }
    for fault in ["NaN", "<script", "<img", "://", "url("] {
        assert!(!html.contains(fault), "the page has `{fault}`");
    }
}
