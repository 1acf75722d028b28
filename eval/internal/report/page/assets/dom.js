'use strict';

// Elements are only ever made here, and a string among the children is text, never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const grouped = n => n.toLocaleString('en-US');
const count = (n, noun) => `${grouped(n)} ${noun}${n === 1 ? '' : 's'}`;
const badge = (word, kind = word) => el('span', {class: `badge ${kind}`}, word);
const faint = (...children) => el('span', {class: 'faint'}, children);
const capital = word => word[0].toUpperCase() + word.slice(1);

// All that the reader has chosen is in the address, so that it survives a reload and can be sent to someone.
const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = state => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

// patterns has one for each word of a search. "card_arrival" finds "card arrival", and "a.csv:12" not line 120.
const patterns = query => (query ?? '').split(/\s+/).filter(Boolean).map(word =>
  new RegExp(word.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/[_-]/g, '[\\s_-]') + (/:\d+$/.test(word) ? '(?!\\d)' : ''), 'i'));

function markMatches(root, words) {
  if (!words.length) return root;
  const any = new RegExp(`(${words.map(word => word.source).join('|')})`, 'i');
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes.filter(node => any.test(node.data) && !node.parentElement.closest('svg'))) {
    node.replaceWith(el('span', {}, node.data.split(any).map((part, i) => i % 2 ? el('mark', {}, part) : part)));
  }
  return root;
}
