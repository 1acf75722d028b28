
const decimal = n => String(Math.round(n * 1000) / 1000);

// comparison is a table with a column for each side. A row is its title, a function of a side, and any note on what was expected.
function comparison(titles, sides, rows) {
  const cells = ([title, of, wanted]) => {
    const values = sides.map(of);
    if (!values.some(Boolean)) return null;
    const main = values.map(value => [value].flat()[0]);
    const differs = main.every(Boolean) && new Set(main).size > 1;
    return el('tr', {class: differs && 'differs'}, el('th', {scope: 'row'}, title, wanted && el('div', {class: 'wanted'}, wanted)),
      values.map(value => el('td', {}, value || faint('–'))));
  };
  return el('table', {class: 'sides'}, el('thead', {}, el('tr', {}, el('td'), titles.map(title => el('th', {scope: 'col'}, title)))),
    el('tbody', {}, rows.map(cells)));
}

function scoreRows(sides) {
  const names = new Set(sides.flatMap(side => (side.scores ?? []).map(score => score.name)));
  return [...names].map(name => [name, side => {
    const score = side.scores?.find(score => score.name === name);
    return score && [decimal(score.score), ' ', el('meter', {value: score.score, 'aria-hidden': true}), score.why && el('div', {class: 'faint'}, score.why)];
  }]);
}

function caseView(suite, item) {
  const sides = [item.base?.[0], item.head[0]].filter(Boolean);
  const verdict = right => [' ', right ? badge('✓', 'passed') : badge('✗', 'failed')];
  const urgentEnough = run => Number(run.routing.match(/\d+/)) <= item.maxPriority;
  return [
    el('blockquote', {}, item.text),
    item.slices && el('div', {class: 'chips'}, item.slices.map(slice => el('a', {href: address({suite: suite.name, show: 'all', slice})}, slice))),
    comparison(item.base ? ['Base', 'Head'] : ['Head'], sides, [
      ['Answer', run => run.got && [run.got, item.expected && verdict(run.got === item.expected)], item.expected && `expected ${item.expected}`],
      ['Error', run => run.error],
      ['Confidence', run => run.confidence],
      ['Routing', run => run.routing && [run.routing, item.maxPriority && !urgentEnough(run) && verdict(false)], item.demands],
      ['Points', run => run.points],
      ...scoreRows(sides),
      ['Cost', run => run.cost]]),
    item.why && !item.head[0].error && !item.head[0].scores?.some(score => score.why && item.why.endsWith(score.why)) && el('p', {}, faint('Why it fails: '), item.why),
    item.cause && el('p', {}, faint('Why it is rerouted: '), item.cause, ' ', el('code', {class: 'place'}, item.rule))];
}
