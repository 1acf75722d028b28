
function heatMap(suite) {
  const {labels, of, cells} = suite.matrix;
  const dense = labels.length > 24;
  const readout = el('p', {class: 'readout'}, 'Choose a cell for its cases. The arrow keys move between cells.');
  const columns = labels.map(label => el('th', {scope: 'col'}, el('span', {}, label)));
  const rows = labels.map(label => el('tr', {}, el('th', {scope: 'row'}, label), labels.map(() => el('td'))));

  // Mistakes have a scale of their own, or the diagonal would wash them out.
  const largest = right => Math.max(1, ...cells.filter(([r, c]) => (r === c) === right).map(cell => cell[2]));
  const scale = {correct: largest(true), mistake: largest(false)};
  const heated = (node, kind, n) => {
    node.style.setProperty('--heat', `${Math.round(25 + (dense ? 75 : 45) * Math.sqrt(n / scale[kind]))}%`);
    return node;
  };
  const links = cells.map(([r, c, n], i) => {
    const title = `Expected ${labels[r]}, got ${labels[c]}: ${count(n, 'case')}`;
    const kind = r === c ? 'correct' : 'mistake';
    const point = () => {
      readout.textContent = title;
      table.querySelectorAll('.pointed').forEach(th => th.classList.remove('pointed'));
      [rows[r].firstChild, columns[c]].forEach(th => th.classList.add('pointed'));
    };
    const link = el('a', {
      href: address({suite: suite.name, show: 'all', expected: labels[r], got: labels[c]}),
      class: kind, tabindex: i ? -1 : 0, 'aria-label': title, title,
      mouseenter: point,
      focus: () => { point(); links.forEach(other => { other.tabIndex = other === link ? 0 : -1; }); },
      keydown: event => move(event, i),
    }, !dense && grouped(n));
    rows[r].children[c + 1].append(heated(link, kind, n));
    return link;
  });

  // Left and right visit every cell in reading order; up and down go to the nearest cell of the next row that has one.
  function move(event, i) {
    const [r, c] = cells[i];
    const nearest = row => cells.reduce((best, [r2, c2], j) =>
      r2 === row && (best < 0 || Math.abs(c2 - c) < Math.abs(cells[best][1] - c)) ? j : best, -1);
    const target = {
      ArrowLeft: () => i - 1,
      ArrowRight: () => i + 1,
      ArrowUp: () => nearest(cells.findLast(cell => cell[0] < r)?.[0]),
      ArrowDown: () => nearest(cells.find(cell => cell[0] > r)?.[0]),
      Home: () => 0,
      End: () => cells.length - 1,
    }[event.key];
    if (!target || event.altKey || event.metaKey) return;
    event.preventDefault();
    links[target()]?.focus();
  }

  const key = (kind, title) => el('span', {}, `${title}: `,
    [...new Set([1, scale[kind]])].map(n => [heated(el('i', {class: kind}), kind, n), `${grouped(n)} `]));
  const table = el('table', {class: `heat ${dense ? 'dense' : ''}`},
    el('thead', {}, el('tr', {}, el('td', {}, 'Expected ↓ Got →'), columns)), el('tbody', {}, rows));
  return [
    el('h3', {}, 'Confusion matrix'),
    labels.length < of && el('p', {class: 'faint'}, `The ${labels.length} most mistaken of ${count(of, 'label')}.`),
    el('p', {class: 'legend'}, key('correct', 'Right'), key('mistake', 'Wrong')),
    readout, el('div', {class: 'matrix'}, table)];
}
