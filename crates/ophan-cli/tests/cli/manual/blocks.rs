//! Finds the examples in a page of Markdown.

pub struct Block {
    /// What follows the opening backticks. An indented block counts as `sh`.
    pub label: String,
    pub text: String,
}

pub fn blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut lines, mut is_after_blank) = (Vec::new(), page.lines().peekable(), true);
    while let Some(line) = lines.next() {
        if let Some(label) = line.trim_start().strip_prefix("```") {
            let body = lines.by_ref().take_while(|line| line.trim_start() != "```");
            blocks.push(Block { label: label.into(), text: body.flat_map(|line| [line, "\n"]).collect() });
        } else if is_after_blank && line.starts_with("    ") {
            let rest = std::iter::from_fn(|| lines.next_if(|line| line.starts_with("    ")));
            let text = [line].into_iter().chain(rest).flat_map(|line| [line.trim_start(), "\n"]).collect();
            blocks.push(Block { label: "sh".into(), text });
        }
        is_after_blank = line.is_empty();
    }
    blocks
}
