
const inlineArgs = (args = []) => args.map(arg => arg.path ? `${arg.path}: ${arg.value}` : arg.value).join(', ');

// A stored run has only the start of a long text, which ends in "…", and after that of an argument a digest.
function sameText(a, b) {
  const [short, long] = [a, b].sort((x, y) => x.length - y.length);
  const start = text => text.match(/^(.{50,})…(?: [0-9a-f]{6}")?$/s)?.[1];
  return a === b || Boolean(start(short) && !start(long) ? long.startsWith(start(short)) : start(long) && !start(short) && short.startsWith(start(long)));
}
const sameArg = (arg, other) => other.args?.some(twin => twin.path === arg.path && sameText(twin.value, arg.value));
const sameEvent = (a, b) => a.kind === b.kind && sameText(a.text, b.text) && a.args?.length === b.args?.length && (a.args ?? []).every(arg => sameArg(arg, b));

// align pairs two runs' events in order: equal ones if it can, then calls of one tool, then messages of one speaker.
function align(left, right) {
  const worth = (a, b) => a.kind !== b.kind ? -1 : a.kind !== 'call' ? (sameText(a.text, b.text) ? 4 : 1) : a.text !== b.text ? -1 : sameEvent(a, b) ? 12 : 5;
  const best = Array.from({length: left.length + 1}, () => new Int32Array(right.length + 1));
  // Working from the front pairs the last answer with the last answer.
  left.forEach((a, i) => right.forEach((b, j) => { best[i + 1][j + 1] = Math.max(best[i][j + 1], best[i + 1][j], best[i][j] + worth(a, b)); }));
  const rows = [];
  for (let [i, j] = [left.length, right.length]; i || j;) {
    const isOpening = i === 1 && j > 1 && left[0].kind === 'user' && best[i][j] === best[i][j - 1];
    if (i && j && !isOpening && best[i][j] === best[i - 1][j - 1] + worth(left[i - 1], right[j - 1])) rows.unshift([left[--i], right[--j]]);
    else if (j && (!i || best[i][j] === best[i][j - 1])) rows.unshift([null, right[--j]]);
    else if (rows[0]?.[0] === null && rows[0][1].kind === left[i - 1].kind) rows[0][0] = left[--i]; // one call in place of another
    else rows.unshift([left[--i], null]);
  }
  return rows;
}

// indented lays out JSON without parsing it, which would round long numbers.
function indented(text) {
  let depth = 0;
  const line = () => `\n${'  '.repeat(Math.max(0, Math.min(depth, 20)))}`;
  if (/^"[^]*"$/.test(text)) try { return JSON.parse(text); } catch { return text; }
  return !/^[[{]/.test(text) ? text : text.replace(/"(?:\\.|[^"\\])*"?|\{\}|\[\]|[^"]/g, token =>
    token === '{' || token === '[' ? (depth++, token + line()) : token === '}' || token === ']' ? (depth--, line() + token) :
      token === ',' ? `,${line()}` : token === ':' ? ': ' : /^\s$/.test(token) ? '' : token);
}

// annotate tells each call its number, its step and the checks that blame it.
function annotate(run) {
  (run.events ?? []).filter(event => event.kind === 'call').forEach((call, i) => {
    call.number = i;
    call.step = run.steps?.find(step => step.calls?.includes(i))?.name;
    call.blamed = (run.checks ?? []).filter(check => check.status === 'failed' && check.calls?.includes(i));
  });
  return run.events ?? [];
}

// eventView marks with tag what the other side's event lacks. Without a tag it marks nothing.
function eventView(event, other, tag) {
  if (event.kind !== 'call') return el('div', {class: `message ${event.kind}`}, faint(capital(event.kind)), el('div', {}, event.text));
  const paired = other?.text === event.text;
  const changed = tag && paired ? (event.args ?? []).filter(arg => !sameArg(arg, other)) : [];
  const body = () => [
    event.args && el('pre', {}, event.args.map(arg => [arg.path && faint(`${arg.path}: `), changed.includes(arg) ? el(tag, {}, arg.value) : arg.value, '\n'])),
    event.result && [faint('Result'), el('pre', {}, indented(event.result))]];
  return el('div', {class: `call ${event.blamed.length ? 'blamed' : ''}`},
    el('details', {},
      el('summary', {}, faint(`calls[${event.number}] `), el(tag && !paired ? tag : 'b', {}, event.text), ' ', event.failed && badge('error', 'failed'),
        event.step && badge(event.step, 'step'), event.took && faint(`${event.took} `), el('span', {class: 'place'}, inlineArgs(event.args))),
      body()),
    changed.map(arg => el('div', {class: 'argument'}, arg.path && faint(`${arg.path}: `), el(tag, {}, arg.value))),
    event.blamed.map(check => el('div', {class: 'wrong'}, `✗ ${check.text}`)));
}

function conversation(sides, titles) {
  const [left, right] = sides.map(annotate);
  if (sides.length < 2 || !sides.every(side => side.kept)) {
    return el('div', {class: 'story'}, sides.map((side, i) => side.kept &&
      [sides.length > 1 && el('div', {class: 'both faint'}, titles[i]), annotate(side).map(event => el('div', {class: 'both'}, eventView(event)))]));
  }
  const alike = (a, b) => a && b && sameEvent(a, b) && a.failed === b.failed && (!a.result || !b.result || a.result === b.result) &&
    (a.blamed?.length === b.blamed?.length || sides.some(side => side.kept !== 'all'));
  const cell = (i, event, other) => el('div', {class: `side ${event ? '' : 'empty'}`, 'data-title': titles[i]}, event && eventView(event, other, ['del', 'ins'][i]));
  return el('div', {class: 'story'}, titles.map(title => el('div', {class: 'title'}, title)),
    align(left, right).map(([a, b]) => alike(a, b) ? el('div', {class: 'both'}, eventView(sides[1].kept === 'all' ? b : a)) : [cell(0, a, b), cell(1, b, a)]));
}

function checkView(check) {
  return el('li', {}, badge(check.status), check.falseClaim && badge('false claim', 'failed'), check.text,
    check.expected && check.expected !== check.text && el('div', {class: 'fact'}, faint('expected: '), el('code', {}, check.expected)),
    check.actual && el('div', {class: 'fact'}, faint('actual: '), el('code', {}, check.actual)));
}

// checksView shows what failed, and folds the steps and every other check.
function checksView(suite, run) {
  const checks = run.checks ?? [];
  const failed = checks.filter(check => check.status === 'failed');
  const ofStep = i => el('ul', {class: 'plain'}, checks.filter(check => check.step === i).map(checkView));
  const words = {unverified: 'ran after a failed step', skipped: 'not reached'};
  return [
    failed.length ? el('ul', {class: 'plain'}, failed.map(checkView)) : run.failing && el('p', {class: 'wrong'}, run.error || run.why),
    run.steps && el('ol', {class: 'plain workflow'}, run.steps.map((step, i) => el('li', {}, el('details', {},
      el('summary', {}, `Step ${i}: ${step.name} `, badge(words[step.status] ?? step.status, step.status)), ofStep(i))))),
    checks.some(check => check.step < 0 && check.status !== 'failed') && el('details', {}, el('summary', {}, 'Checks of the whole run'), ofStep(-1)),
    suite.chart && run.steps && el('details', {}, el('summary', {}, 'Path through the graph'), pathOf(suite.chart, run)),
    run.kept !== 'all' && el('p', {class: 'faint'}, run.kept ? 'Only the calls and the last answer of this run were stored.' : 'The calls of this run were not stored.'),
    run.moreCalls && el('p', {class: 'faint'}, `Its last ${count(run.moreCalls, 'call')} are left out.`)];
}

const reward = run => run.scores?.find(score => score.name === 'reward')?.score;
const marked = run => run.scores?.some(score => score.why && score.score < 1);

// taskView sets any two of a task's trials side by side: at first the base's beside head's, else a pass beside a failure.
function taskView(suite, item, state) {
  const named = (side, runs = []) => runs.map(run => ({run, id: `${side}${run.number}`, title: capital(side) + (runs.length > 1 ? `, trial ${run.number}` : '')}));
  const [base, head] = [named('base', item.base), named('head', item.head)];
  const all = [...base, ...head];
  if (!head.length) return el('p', {}, item.why);
  const outcome = ({run}) => `${run.failing} ${reward(run)}`;
  const right = all.find(trial => trial.id === state.right) ?? head.find(trial => trial.run.featured) ?? head[0];
  const contrasting = head.find(trial => outcome(trial) !== outcome(right));
  const before = base.find(trial => trial.run.featured);
  const left = state.left === 'none' ? null : all.find(trial => trial.id === state.left) ?? (item.change ? before ?? contrasting : contrasting ?? before);
  const picker = (key, chosen) => el('div', {class: 'chips', role: 'group', 'aria-label': `Trial on the ${key}`}, faint(capital(key)),
    [...all, ...key === 'left' ? [{id: 'none', title: 'None'}] : []].map(({id, title, run}) =>
      el('a', {href: address({...state, left: left?.id ?? 'none', right: right.id, [key]: id}), 'aria-current': id === (chosen?.id ?? 'none')},
        title.replace(', trial', ''), run && el('span', {class: run.failing ? 'wrong' : 'right'}, run.failing ? ' ✗' : ' ✓'))));
  const shown = [left, right].filter(Boolean);
  const [sides, titles] = [shown.map(trial => trial.run), shown.map(trial => trial.title)];
  return [
    all.length > 2 && [picker('left', left), picker('right', right)],
    el('div', {class: 'verdicts'}, shown.map(({run, title}) => el('section', {},
      el('h3', {}, title, ' ', run.failing ? badge('failed') : marked(run) ? badge('not full marks', 'changed') : badge('passed'),
        !run.failing && reward(run) < 1 && badge('not rewarded', 'flaky')),
      el('div', {class: 'place'}, [run.cost, run.took, run.place].filter(Boolean).join(' · ')), checksView(suite, run)))),
    sides.some(side => side.scores) && comparison(titles, sides, scoreRows(sides)),
    conversation(sides, titles)];
}
