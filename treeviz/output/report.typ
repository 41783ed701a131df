// This is the design of a report as a PDF. typst.py adds a call for each block.

// With no date, the same report gives the same bytes.
#set document(date: none)
#let text-width = 170mm
#let padding = 5pt
#set page(paper: "a4", margin: (x: (210mm - text-width) / 2, top: 16mm, bottom: 18mm), numbering: "1")
// Typst carries the Western fonts. The others are the Chinese of Linux, Windows and macOS.
#set text(size: 10pt, top-edge: 0.82em, bottom-edge: -0.18em, font: (
  (name: "New Computer Modern Math", covers: regex("[≈≤≥≠∈∉]")),
  "New Computer Modern", "Libertinus Serif",
  "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB",
))
#set par(leading: 0.25em, spacing: 4.5pt)
#set list(indent: 1em)
#show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
// Chinese punctuation after a formula must not start a line.
#show math.equation: formula => formula + sym.wj

#show heading: set block(above: 12pt, below: 5pt)
#show heading.where(level: 1): set block(below: 10pt)
#show heading.where(level: 3): set block(above: 7pt)

// The packaged Chinese font has no bold, so its strokes are thickened.
#let thickened(body) = {
  show regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+"): set text(weight: 1, stroke: 0.025em)
  body
}
#show strong: thickened
#show heading: thickened

// A word breaks only where no line could hold it, and after _ or / if that is enough.
#let breaking-words(width, body) = {
  show regex("[!-~\p{Latin}\p{Greek}\p{Cyrillic}]{13,}"): word => context {
    if measure(word).width <= width { return word }
    for piece in word.text.matches(regex(".+?([_/]|$)")).map(found => found.text) {
      if measure(piece).width <= width { box(piece) } else { piece.clusters().map(box).join() }
    }
  }
  body
}

// Each character after the full block is an eighth narrower.
#show regex("[█-▏]+"): bar => {
  let eighths = bar.text.clusters().map(char => 8 - (char.to-unicode() - "█".to-unicode()))
  box(width: eighths.sum() * 1em / 16, height: 0.55em, fill: black)
}

#let paragraph(parts, tone, sticky) = {
  let body = breaking-words(text-width - 20pt, parts.map(part => [#part]).join())
  block(sticky: sticky, {
    if tone == "item" { list(body) } else if tone == "strong" { par(strong(body)) } else { par(body) }
  })
}

#let illustration(pdf, description) = align(center, image(bytes(pdf), format: "pdf", alt: description))

#let space-to-draw() = block(height: 6cm)

// Columns get their full widths if those fit. Otherwise cells wrap, then long words break, and at
// last the whole table shrinks. The result is the scale and each column's width.
#let fitted(columns, style, is-form) = {
  let width(texts) = calc.max(
    measure(style(texts.dedup().join(linebreak()))).width + 2 * padding,
    if is-form { 40pt } else { 0pt },
  )
  let wider = columns.map(width)
  if wider.sum() <= text-width {
    let spare = if is-form { (text-width - wider.sum()) / columns.len() } else { 0pt }
    return (1, wider.map(width => width + spare))
  }
  for piece in (regex("\S{1,24}"), regex("\S{1,12}")) {
    let pieces(texts) = ("", ..texts.join(" ").matches(piece).map(found => found.text))
    let narrower = columns.map(pieces).map(width)
    if narrower.sum() <= text-width {
      let share = (text-width - narrower.sum()) / (wider.sum() - narrower.sum())
      return (1, narrower.zip(wider).map(((least, most)) => least + share * (most - least)))
    }
    wider = narrower
  }
  (text-width / wider.sum(), wider)
}

// A cell that is none is a blank to write in.
#let report-table(headings, rows, number-columns, group-starts, strong-rows, is-form, sticky) = {
  set text(size: 9pt)
  // A cell that is filled once for a group is one tall cell, which also keeps the group on a page.
  let is-joined(x, y) = (
    (is-form or x == 0 and group-starts != ())
      and 0 < y and y < rows.len() and rows.at(y).at(x) == "" and y not in group-starts
  )
  let rule(weight) = table.hline(stroke: if is-form { 0.4pt } else { weight })
  let columns = array.zip(headings, ..rows).map(cells => cells.map(cell => "" + cell))
  context {
    let (scale, widths) = fitted(columns, if strong-rows == () { text } else { strong }, is-form)
    let cell(x, body, ..settings) = table.cell(
      breaking-words((widths.at(x) - 2 * padding) * scale + 0.01pt, body), ..settings,
    )
    // Rows of several lines would run together without more space and a line between them.
    let is-full = widths.sum() > text-width - 1pt
    let is-ruled(y) = if group-starts == () { is-full and y > 0 } else { y in group-starts }
    set text(size: scale * 1em)
    let body = table(
      columns: widths.map(width => width * scale + 0.01pt),
      inset: (x: padding * scale, y: if is-form { 4pt } else if is-full { 2.5pt } else { 1.5pt }),
      align: (x, y) => if x in number-columns { right } else { left },
      stroke: (x, y) => if is-form { 0.4pt } else if is-ruled(y - 1) { (top: 0.2pt) },
      table.header(
        rule(0.8pt),
        ..headings.enumerate().map(((x, heading)) => cell(x, heading, inset: (y: 3.5pt))),
        rule(0.5pt),
      ),
      ..for (y, row) in rows.enumerate() {
        for (x, value) in row.enumerate().filter(((x, _)) => not is-joined(x, y)) {
          let span = 1
          while is-joined(x, y + span) { span += 1 }
          let may-outgrow-a-page = span > 20 or ("" + rows.slice(y, y + span).flatten().sum()).len() > 1000
          let body = if value == none { hide[0] } else if y in strong-rows { strong(value) } else { value }
          (cell(x, body, rowspan: span, breakable: may-outgrow-a-page),)
        }
      },
      rule(0.8pt),
    )
    let is-long = measure(body).height > if is-form { 22cm } else { 11cm }
    block(breakable: is-long, sticky: sticky and not is-long, spacing: 6pt, body)
  }
}
