
const rerouted = item => item.cause || item.change === 'changed' ||
  item.base?.[0].routing && item.head[0].routing && item.base[0].routing !== item.head[0].routing;

const filters = {
  broke: item => item.change === 'broke',
  fixed: item => item.change === 'fixed',
  changed: rerouted,
  flaky: item => item.flaky,
  failing: item => item.failing,
  all: () => true,
};
const filterName = (suite, name) => name !== 'changed' ? capital(name) : suite.noun === 'task' ? 'Other calls' : 'Rerouted';

// searchable lists an item's texts, each with what it is.
function searchable(item) {
  const ofSide = (side, runs = []) => runs.flatMap(run => [
    [`${side}’s answer`, run.got], [side, run.error], [side, run.routing], [side, run.place],
    ...(run.scores ?? []).map(score => [score.name, score.why]),
    ...(run.checks ?? []).filter(check => check.status === 'failed').map(check => [`${side} failed`, `${check.text}: ${check.actual}`]),
    ...(run.events ?? []).map(event => [`${side}, ${event.kind}`, event.kind === 'call' ? `${event.text}(${inlineArgs(event.args)})` : event.text]),
    ...(run.events ?? []).map(event => [`${side}, result`, event.result])]);
  return item.texts ??= [['id', item.title ?? item.key], ['text', item.text], ['expected', item.expected], ['at', item.place], ['why', item.why],
    ['slice', item.slices?.join(', ')], ['rule', item.cause], ['rule', item.rule], ...ofSide('head', item.head), ...ofSide('base', item.base)].filter(([, text]) => text);
}

// snippet shows a match that lies in none of the texts of an item's row.
function snippet(item, row, words) {
  const word = words.find(word => !word.test(row.textContent));
  if (!word) return null;
  const [what, text] = searchable(item).find(([, text]) => word.test(text));
  const from = Math.max(0, text.search(word) - 30);
  return el('div', {class: 'clamp faint'}, `${what}: ${from ? '…' : ''}${text.slice(from, from + 160)}`);
}

function badges(suite, item) {
  return [
    item.change && item.change !== 'changed' ? badge(item.change) : item.failing && badge('fails', 'failed'),
    item.paging ? badge(`${item.paging} paging`, 'failed') : rerouted(item) && badge(filterName(suite, 'changed').toLowerCase(), 'changed'),
    item.critical && badge('critical'), item.flaky && badge(item.byReward ? 'flaky by reward' : 'flaky', 'flaky')];
}

function gist(item) {
  if (item.task) return (item.head?.some(run => run.failing) ? item.record : item.why) || item.record || item.why;
  if (!item.expected && item.head[0].scores && item.why) return item.why;
  const [base, head] = [item.base?.[0], item.head[0]];
  const turned = (was, now) => base && was !== now ? [was || 'no answer', ' → ', el('b', {class: item.failing && 'wrong'}, now || 'no answer')] : now;
  const priority = run => run?.routing?.match(/^P\d+/)[0];
  return [turned(base?.got, head.got) || 'no answer',
    item.expected && item.expected !== head.got && item.expected !== base?.got && `, expected ${item.expected}`,
    (item.late || rerouted(item)) && head.routing && [' · ', base?.routing ? turned(priority(base), priority(head)) : priority(head)],
    item.late && `, needs P${item.maxPriority}`];
}

// browser is a suite's list of cases beside the view of one. It gives a function that brings it in line with an address.
function browser(suite, node) {
  const pageSize = 50;
  const total = name => Math.max(suite.totals[name] ?? 0, suite.items.filter(filters[name]).length);
  const names = Object.keys(filters).filter(name => name === 'all' || total(name) > 0);
  const search = el('input', {type: 'search', placeholder: 'Search', 'aria-label': `Search the ${suite.noun}s`,
    input: () => location.replace(address({...here(), show: listed.show, q: search.value, case: '', left: '', right: ''}))});
  const [chips, status, list, detail] = [el('div', {class: 'chips'}), el('p', {class: 'faint', role: 'status'}), el('ol'), el('article')];
  const more = el('button', {type: 'button', click: () => extend(list.children.length + 4 * pageSize)});
  const pane = el('div', {class: 'list'}, el('div', {class: 'filters'}, chips, search, status), list, more);
  fill(node, {class: 'browser'}, [pane, detail]);
  let [listed, found, words] = [{}, [], []];

  function row(item) {
    const text = item.text || item.head?.[0].events?.[0]?.text;
    const link = el('a', {href: address({...listed, case: item.key})},
      el('div', {class: 'clamp'}, badges(suite, item), ' ', el('b', {}, item.title ?? item.key)),
      text !== item.key && el('div', {class: 'clamp text'}, text), el('div', {class: 'clamp gist'}, gist(item)));
    link.append(snippet(item, link, words) ?? '');
    return el('li', {}, markMatches(link, words));
  }

  // Thousands of rows at once would stall the browser.
  function extend(n) {
    list.append(...found.slice(list.children.length, n).map(row));
    more.hidden = list.children.length >= found.length;
    more.textContent = `Show more (${grouped(found.length - list.children.length)} left)`;
  }

  function relist(state) {
    [listed, words] = [state, patterns(state.q)];
    const {show, expected, got, slice} = state;
    const narrowed = suite.items.filter(item => (!expected || item.expected === expected) && (!got || item.head?.[0].got === got) &&
      (!slice || item.slices?.some(own => own.toLowerCase() === slice.toLowerCase())));
    const matching = narrowed.filter(item => words.every(word => searchable(item).some(([, text]) => word.test(text))));
    found = matching.filter(filters[show]);
    const within = [expected && `expected ${expected}`, got && `got ${got}`, slice].filter(Boolean).join(', ');
    const counted = name => within || words.length ? matching.filter(filters[name]).length : total(name);
    fill(chips, {}, [
      names.map(name => el('a', {href: address({...state, show: name}), 'aria-current': name === show}, `${filterName(suite, name)} (${grouped(counted(name))})`)),
      within && el('a', {class: 'within', href: address({...state, expected: '', got: '', slice: ''}), title: 'Remove this filter'}, `${within} ✕`)]);
    const held = suite.items.filter(filters[show]).length;
    status.textContent = count(found.length, suite.noun) + (held < total(show) ? `; this page holds ${grouped(held)} of the ${grouped(total(show))}` : '');
    if (search.value !== (state.q ?? '')) search.value = state.q ?? '';
    list.replaceChildren();
    extend(pageSize);
    pane.scrollTop = 0;
  }

  return state => {
    const wanted = suite.items.find(item => item.key === state.case);
    const show = Object.hasOwn(filters, state.show) ? state.show :
      ['broke', 'changed', 'failing', 'all'].find(name => wanted ? filters[name](wanted) : name === 'all' || suite.items.some(filters[name]));
    const next = {suite: suite.name, show, q: state.q, expected: state.expected, got: state.got, slice: state.slice};
    if (address(next) !== address(listed)) relist(next);
    const item = state.case ? wanted : found[0];
    const at = found.indexOf(item);
    extend(at + 1);
    const left = list.querySelector('[aria-current]');
    left?.removeAttribute('aria-current');
    list.children[at]?.firstChild.setAttribute('aria-current', 'true');
    node.classList.toggle('open', Boolean(state.case));
    const step = (to, title) => at >= 0 && to && el('a', {href: address({...listed, case: to.key})}, title);
    fill(detail, {}, [
      el('nav', {class: 'steps'}, el('a', {class: 'back', href: address(listed)}, '‹ List'), step(found[at - 1], 'Previous'), step(found[at + 1], 'Next')),
      item ? [el('h2', {}, item.title ?? item.key), el('p', {}, badges(suite, item), item.record && `${item.record} · `, el('code', {class: 'place'}, item.place)),
        item.task ? taskView(suite, item, {...state, ...listed, case: item.key}) : caseView(suite, item)] :
        el('p', {class: 'faint'}, state.case ? `This page does not hold that ${suite.noun}; results.json has all.` : `No ${suite.noun} matches.`)]);
    markMatches(detail, words);
    // On a phone the list comes back where it was left.
    (state.case ? list.children[at] : !detail.offsetParent && left)?.scrollIntoView?.({block: 'nearest'});
  };
}
