
const {texts, suites} = JSON.parse(document.getElementById('data').textContent);

// These keys hold a position in texts.
const refs = new Set(['text', 'why', 'expected', 'actual', 'got', 'error', 'routing', 'points', 'confidence', 'cost', 'result', 'path', 'value']);
function resolve(node) {
  for (const [key, value] of Object.entries(node)) {
    if (refs.has(key)) node[key] = texts[value];
    else if (typeof value === 'object') resolve(value);
  }
}

// Each section of the page belongs to the summary or to a tab of a suite.
const [main, header] = ['main', 'header'].map(tag => document.querySelector(tag));
const sections = [...main.children].filter(node => node.tagName === 'SECTION');
suites.forEach((suite, i) => {
  resolve(suite.items);
  const add = tab => {
    const node = el('section', {'data-suite': i, 'data-tab': tab});
    main.prepend(node);
    sections.push(node);
    return node;
  };
  suite.own = () => sections.filter(node => node.dataset.suite === String(i));
  suite.made = {cases: suite.items.length > 0 && add('cases'), labels: suite.matrix && add('labels')};
  suite.tabs = ['cases', 'metrics', 'slices', 'labels', 'routing', 'checks'].filter(tab => suite.own().some(node => node.dataset.tab === tab));
  for (const slot of suite.own().flatMap(node => [...node.querySelectorAll('[data-plot]')])) {
    fill(slot, {}, [slot.dataset.plot === 'graph' ? coverage(suite.chart) : suite.latency && histogram(suite.latency)]);
  }
});

// The system's choice of colours holds until the reader makes another.
let dark = matchMedia('(prefers-color-scheme: dark)').matches;
const theme = el('button', {
  type: 'button', class: 'theme', 'aria-label': 'Light or dark',
  click: () => { dark = !dark; document.documentElement.style.colorScheme = dark ? 'dark' : 'light'; },
}, '◐');
const [places, tabs] = [el('nav', {'aria-label': 'Suites'}), el('nav', {class: 'tabs', 'aria-label': 'Parts of the suite'})];
document.body.prepend(el('div', {class: `top ${header.className}`}, el('div', {}, places, theme), tabs));

// Going back to a view returns to the link by which it was left.
const exits = new Map();
addEventListener('click', event => exits.set(location.hash, event.target.closest('section:not(.browser) a')));

let last = {};
function show() {
  const state = here();
  const suite = suites.find(suite => suite.name === state.suite);
  const tab = suite?.tabs.includes(state.tab) ? state.tab : suite?.tabs[0];
  const link = (to, current, ...title) => el('a', {href: address(to), 'aria-current': current && 'page'}, title);
  fill(places, {}, [link({}, !suite, el('b', {class: 'verdict'}, header.firstChild.textContent), ' Summary'),
    suites.map(one => link({suite: one.name}, one === suite, `${one.icon} ${one.name}`))]);
  fill(tabs, {}, suite ? [suite.tabs.map(name => link({suite: suite.name, tab: name}, name === tab, capital(name === 'cases' ? `${suite.noun}s` : name))),
    el('span', {class: 'faint', title: suite.headline}, suite.headline)] : []);
  places.querySelector('[aria-current]').scrollIntoView({block: 'nearest', inline: 'nearest'});
  header.hidden = Boolean(suite);
  for (const node of sections) {
    const inSummary = !node.dataset.suite || suites.length === 1 && node.dataset.tab === 'metrics';
    node.hidden = suite ? !suite.own().includes(node) || node.dataset.tab !== tab : !inSummary;
  }
  if (tab === 'labels' && suite.matrix && !suite.made.labels.firstChild) fill(suite.made.labels, {}, heatMap(suite));
  if (tab === 'cases') (suite.update ??= browser(suite, suite.made.cases))(state);
  if (suite !== last.suite || tab !== last.tab || state.case && state.case !== last.case) scrollTo(0, 0);
  last = {suite, tab, case: state.case};
  exits.get(location.hash)?.focus();
}
addEventListener('hashchange', show);
show();
