/** The page's style sheet. Each colour is given for light and for dark, with a contrast of at least 4.5 to 1. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #ffffff; --panel: #f4f6f8; --line: #d3d9e0; --text: #1c2128; --quiet: #535d68; --link: #0a58ca;
  --red: #a3141f; --red-tint: #ffe6e6; --amber: #744a00; --amber-tint: #fff1c2;
  --blue: #0b4fa8; --blue-tint: #e0eeff; --green: #14632f; --green-tint: #dff7e4;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12161c; --panel: #1c222b; --line: #38414d; --text: #e4e9ef; --quiet: #a3aebb; --link: #7fb7ff;
    --red: #ffaba8; --red-tint: #4d1b1f; --amber: #f5d073; --amber-tint: #42330d;
    --blue: #a3cdff; --blue-tint: #17325a; --green: #8ee0a3; --green-tint: #15391f;
  }
}
* { box-sizing: border-box }
[hidden] { display: none !important }
html { scroll-padding-top: 5rem }
body {
  max-width: 76rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0 0 .5rem; font-size: 1.6rem }
h2 { margin: 2.25rem 0 .5rem; font-size: 1.25rem }
h3 { margin: 1rem 0 .35rem; font-size: 1rem }
p, ul { margin: .35rem 0 }
a { color: var(--link) }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1.5rem; margin: .75rem 0 }
:focus-visible { outline: 2px solid var(--link); outline-offset: -2px }
a:focus-visible { outline-offset: 2px }
code, pre, .place { font: .87em/1.5 ui-monospace, "DejaVu Sans Mono", monospace; unicode-bidi: isolate }
code { padding: 0 .25em; border-radius: 3px; background: var(--panel) }
small { display: block; font-size: .82rem; font-weight: 400 }
small, .place, .aside, .group span, dt { color: var(--quiet) }
.totals { font-size: 1.15rem; font-weight: 600 }
.notice { padding: .6rem 1rem; border-left: 4px solid var(--amber); background: var(--amber-tint); list-style: none }
.badge {
  display: inline-block; min-width: 4.6rem; padding: 0 .5rem; border-radius: 4px; background: var(--panel);
  color: var(--quiet); font-size: .82rem; font-weight: 600; text-align: center; white-space: nowrap;
}
.error, .any { background: var(--red-tint); color: var(--red) }
.warning, .some { background: var(--amber-tint); color: var(--amber) }
.note { background: var(--blue-tint); color: var(--blue) }
.prompts { background: var(--green-tint); color: var(--green) }
.legend { display: flex; flex-wrap: wrap; gap: .35rem 1.5rem; padding: 0; font-size: .87rem; list-style: none }
#filters {
  position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; align-items: center; gap: .5rem 1rem;
  padding: .6rem 0; border-block: 1px solid var(--line); background: var(--page);
}
select, button {
  max-width: 15rem; padding: .25rem .5rem; border: 1px solid var(--quiet); border-radius: 4px;
  background: var(--panel); color: inherit; font: inherit;
}
[aria-pressed="true"] { background: var(--blue-tint) }
#shown { margin-left: auto }
.scroll { margin: .75rem 0; overflow-x: auto }
table { width: 100%; min-width: 44rem; border-collapse: collapse }
th, td { min-width: 6.5rem; padding: .4rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
tbody th { width: 24%; font-weight: 500 }
.group th { background: var(--panel); font-weight: 600 }
.group span { margin-left: .5rem; font-weight: 400 }
summary { padding: .5rem .25rem; cursor: pointer }
.finding, .project { border-bottom: 1px solid var(--line) }
.project > :not(summary), .finding > :not(summary), .problem { margin-left: 1.25rem }
.problem { display: block; margin-top: .2rem }
.block { content-visibility: auto; contain-intrinsic-block-size: auto 4000px }
pre { margin: 0 0 .5rem; padding: .5rem .75rem; border-radius: 4px; background: var(--panel); white-space: pre-wrap }
pre > span { display: block; padding-left: 3.5em; text-indent: -3.5em }
pre > span::before { content: attr(data-line); display: inline-block; width: 3.5em; color: var(--quiet); text-indent: 0 }
mark { background: var(--amber-tint); color: inherit }
dl { display: grid; grid-template-columns: 3.5rem 1fr; gap: .25rem .5rem; margin: 0 0 .75rem }
dd, ol { margin: 0 }
ol { padding-left: 1.4rem }
@media (max-width: 50rem) { #filters { position: static } }
@media print { #filters, nav { display: none } .block { content-visibility: visible } }
`
