// This is the design of a report as a PDF. typst.py adds a call for each block.

// With no date, the same report gives the same bytes.
#set document(date: none)
#let text-width = 170mm
#set page(paper: "a4", margin: (x: (210mm - text-width) / 2, top: 16mm, bottom: 18mm), numbering: "1")
// Typst carries the Western fonts. The others are the Chinese of Linux, Windows and macOS.
#set text(size: 10pt, top-edge: 0.75em, bottom-edge: -0.25em, font: (
  (name: "New Computer Modern Math", covers: regex("[≈≤≥≠]")),
  "New Computer Modern", "Libertinus Serif",
  "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB",
))
#set par(leading: 0.25em, spacing: 4.5pt)
#set list(indent: 1em)
#show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")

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

// A word too long for a column may break anywhere.
#let widest-word = 13em
#show regex("[!-~]{25,}"): word => word.text.clusters().map(box).join()

// Each character after the full block is an eighth narrower.
#show regex("[█-▏]+"): bar => {
  let eighths = bar.text.clusters().map(char => 8 - (char.to-unicode() - "█".to-unicode()))
  box(width: eighths.sum() * 1em / 16, height: 0.55em, fill: black)
}

#let paragraph(parts, tone: "plain", sticky: false) = {
  let body = parts.map(part => [#part]).join()
  block(sticky: sticky, {
    if tone == "item" { list(body) } else if tone == "strong" { par(strong(body)) } else { par(body) }
  })
}

#let illustration(pdf, description) = align(center, image(pdf, format: "pdf", alt: description))

#let room-to-draw = block(height: 6cm)

// Columns get their full widths if those fit. Otherwise their cells wrap, and if even their longest
// words do not fit, the whole table shrinks. The result is the scale and each column's width.
#let fitted(columns, available, padding, is-form) = {
  let width(texts) = measure(strong(texts.dedup().join(linebreak()))).width + padding
  let blank = if is-form { 30pt + padding } else { 0pt }
  let most = columns.map(texts => calc.max(width(texts), blank))
  let least = columns.map(texts => {
    let words = texts.map(text => text.split(" ")).flatten()
    calc.max(calc.min(width(words), widest-word.to-absolute() + padding), blank)
  })
  if most.sum() <= available {
    let spare = if is-form { (available - most.sum()) / columns.len() } else { 0pt }
    return (1, most.map(width => width + spare))
  }
  if least.sum() >= available { return (available / least.sum(), least) }
  let share = (available - least.sum()) / (most.sum() - least.sum())
  (1, least.zip(most).map(((least, most)) => least + share * (most - least)))
}

// A cell that is none is a blank to write in.
#let report-table(
  headings, rows,
  number-columns: (), group-starts: (), strong-rows: (), is-form: false, sticky: false,
) = {
  set text(size: 9pt)
  let stroke(x, y) = if is-form {
    // A cell that is filled once for a group stays one tall box.
    let is-joined = y > 1 and rows.at(y - 1).at(x) == "" and y - 1 not in group-starts
    (x: 0.4pt, top: if is-joined { none } else { 0.4pt })
  } else if y - 1 in group-starts { (top: 0.2pt) }
  let rule(weight) = table.hline(stroke: if is-form { 0.4pt } else { weight })
  let columns = array.zip(headings, ..rows).map(cells => cells.map(cell => "" + cell))
  context {
    let available = text-width
    let (scale, widths) = fitted(columns, available, 10pt, is-form)
    set text(size: scale * 1em)
    let body = table(
      columns: widths.map(width => width * scale + 0.01pt),
      inset: (x: 5pt * scale, y: if is-form { 5pt } else { 1.5pt }),
      align: (x, y) => if x in number-columns { right } else { left },
      stroke: stroke,
      table.header(rule(0.8pt), ..headings.map(table.cell.with(inset: (y: 3.5pt))), rule(0.5pt)),
      ..for (at, row) in rows.enumerate() {
        row.map(cell => if at in strong-rows { strong(cell) } else { [#cell] })
      },
      rule(0.8pt),
    )
    let is-long = measure(body).height > if is-form { 22cm } else { 11cm }
    block(breakable: is-long, sticky: sticky and not is-long, spacing: 5pt, body)
  }
}
