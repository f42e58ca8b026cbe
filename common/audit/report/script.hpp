// The report's script. It reads the rendered rows and claims, so no text from a submission is inside it.
#pragma once

#include "core/html/html.hpp"

namespace referee::audit {

inline constexpr HtmlTemplate kReportScript = R"js(
'use strict';
const MAX_LISTED_ITEMS = 60;
const toolbar = document.getElementById('toolbar');
const inspector = document.getElementById('inspector');

function createElement(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), {className});
  element.append(...children);
  return element;
}

function createButton(className, onclick, ...children) {
  return Object.assign(createElement('button', className, ...children), {type: 'button', onclick});
}

// Removes what a user would not type: the kind of minus sign, a leading zero and thousands separators.
const normalizeNumber = (text) => text.replace(/[−–]/g, '-').replace(/[\s,<>=≤≥*()%]/g, '').replace(/^(-?)0\./, '$1.');
const normalizeWords = (text) => ` ${text.toLowerCase().replace(/[−–]/g, '-').replace(/[\s,:;()]+/g, ' ').trim()} `;

function readRow(row) {
  const status = ['differs', 'unchecked', 'confirmed'].find((name) => row.classList.contains(name));
  const isFlagged = row.classList.contains('flagged');
  const isProblem = status === 'differs' || (status === 'unchecked' && !row.classList.contains('other'));
  return {
    element: row, status, isFlagged, isProblem: isProblem || isFlagged, order: Number(row.id.slice(1)),
    mark: document.getElementById(`m${row.id.slice(1)}`), claimId: row.dataset.claim,
    name: row.querySelector('.name').textContent,
    printed: [row.cells[1].textContent], computed: [row.cells[2].textContent],
    getText: () => `${row.cells[0].textContent} ${row.dataset.claim ?? ''}`,
  };
}

function readClaim(claim, order) {
  const hasClass = (name) => claim.classList.contains(name);
  const status = hasClass('failed') ? 'differs' : hasClass('unverifiable') ? 'unchecked' : 'confirmed';
  const listTexts = (selector) => [...claim.querySelectorAll(selector)].map((node) => node.textContent);
  return {
    element: claim, status, isFlagged: hasClass('fragile'), order, isClaim: true,
    isProblem: status !== 'confirmed' || hasClass('fragile'), name: claim.querySelector('.name').textContent,
    printed: listTexts('.comparison td:nth-child(2)'), computed: listTexts('.comparison td:nth-child(3)'),
    getText: () => listTexts('summary, .explanation, dd').join(' '),
  };
}

// Returns 2 for an exact match of a printed number, 1 for any other match of a number, and otherwise 0.
function scoreNumber(item, query) {
  const hasPrefix = (text) => normalizeNumber(text).replace(query.startsWith('-') ? '' : '-', '').startsWith(query);
  if (item.printed.some((text) => [query, `-${query}`].includes(normalizeNumber(text)))) return 2;
  return item.printed.some(hasPrefix) || item.computed.some(hasPrefix) ? 1 : 0;
}

// Searches for a phrase in the names, then for a phrase in all text, and then for each word in the names.
function searchItems(items, query) {
  if (query === '') return items;
  const number = normalizeNumber(query);
  if (/^-?\d*\.?\d+\.?(e[-+]?\d+)?$/i.test(number)) {
    const scores = new Map(items.map((item) => [item, scoreNumber(item, number)]));
    return items.filter((item) => scores.get(item) > 0).sort((a, b) => scores.get(b) - scores.get(a));
  }
  const getWords = (item) => item.words ??= normalizeWords(`${item.getText()} ${item.printed.join(' ')}`);
  const words = normalizeWords(query).trim().split(' ');
  // A number in the query must be a complete word, so that "table 1" does not find Table 12.
  const terminateNumber = (text) => /\d$/.test(text) ? `${text} ` : text;
  const phrase = terminateNumber(words.join(' '));
  const getName = (item) => item.nameWords ??= normalizeWords(item.name);
  for (const getText of [getName, getWords]) {
    const matches = items.filter((item) => getText(item).includes(phrase));
    if (matches.length > 0) return matches;
  }
  return items.filter((item) => words.every((word) => getName(item).includes(` ${terminateNumber(word)}`)));
}

// A claim is omitted if one of its numbers is among `items`.
function omitRepresentedClaims(items) {
  const claimIds = new Set(items.map((item) => item.claimId));
  return items.filter((item) => !item.isClaim || !claimIds.has(item.element.id));
}

function revealElement(element) {
  for (let details = element.closest('details'); details; details = details.parentElement.closest('details'))
    details.open = true;
}

class Explorer {
  search = toolbar.querySelector('input');
  status = toolbar.querySelector('select');
  counter = toolbar.querySelector('output');
  buttons = [...toolbar.querySelectorAll('#previous, #next')];
  groups = [...document.querySelectorAll('.explorer .group')];
  steps = [];  // the items that Previous and Next visit
  selected = null;

  constructor() {
    const rows = [...document.querySelectorAll('#numbers tr[id]')].map(readRow).sort((a, b) => a.order - b.order);
    this.items = [...rows, ...[...document.querySelectorAll('.claim')].map(readClaim)];
    this.itemsByElement = new Map(this.items.map((item) => [item.element, item]));
    this.search.oninput = this.status.onchange = () => this.applyFilter();
    this.search.onkeydown = (event) => event.key === 'Enter' ? this.step(event.shiftKey ? -1 : 1) : undefined;
    this.buttons[0].onclick = () => this.step(-1);
    this.buttons[1].onclick = () => this.step(1);
    document.addEventListener('click', (event) => this.handleClick(event));
    document.addEventListener('keydown', (event) => event.key === 'Escape' && this.selected && this.select(null));
    toolbar.hidden = false;
    toolbar.parentElement.classList.add('interactive');
    if (inspector) inspector.hidden = false;
    this.applyFilter();
  }

  get isFiltered() { return this.search.value.trim() !== '' || this.status.value !== ''; }

  applyFilter() {
    const status = this.status.value;
    const hasStatus = (item) => status === '' || (status === 'flagged' ? item.isFlagged : item.status === status);
    const matches = searchItems(this.items.filter(hasStatus), this.search.value.trim());
    const matchSet = new Set(matches);
    for (const item of this.items) {
      const isHidden = !matchSet.has(item);
      if (item.element.hidden === isHidden) continue;
      item.element.hidden = isHidden;
      item.mark?.classList.toggle('dimmed', isHidden);
    }
    for (const group of this.groups) {
      group.hidden = !group.querySelector('tr[id]:not([hidden]), .claim:not([hidden])');
      if (this.isFiltered && !group.hidden && matches.length <= MAX_LISTED_ITEMS) group.open = true;
    }
    const getRank = (item) => item.status === 'differs' ? 0 : item.isFlagged ? 1 : 2;
    this.steps = omitRepresentedClaims(
        this.isFiltered ? matches : matches.filter((item) => item.isProblem).sort((a, b) => getRank(a) - getRank(b)));
    this.select(null);
  }

  step(direction) {
    const count = this.steps.length;
    if (count === 0) return;
    const index = this.steps.indexOf(this.selected);
    this.select(this.steps[index < 0 ? (direction > 0 ? 0 : count - 1) : (index + direction + count) % count]);
    this.scrollToSelection();
  }

  scrollToSelection() {
    const target = this.selected.mark ?? this.selected.element;
    revealElement(target);
    target.scrollIntoView({block: this.selected.isClaim ? 'start' : 'center', inline: 'center'});
  }

  // A number's row, and a link to its row or mark, select it. A link to a claim expands the claim.
  handleClick(event) {
    const link = event.target.closest('a[href^="#"]');
    const row = event.target.closest('#numbers tr[id]');
    if (row && !link) return this.select(this.itemsByElement.get(row));
    const id = link?.getAttribute('href').slice(1) ?? '';
    const item = this.itemsByElement.get(document.getElementById(id.replace(/^m(?=\d+$)/, 'n')));
    if (!item) return;
    event.preventDefault();
    if (item.element.hidden && item.isClaim) {
      this.search.value = this.status.value = '';
      this.applyFilter();
    }
    this.select(item);
    if (link !== item.mark) this.scrollToSelection();
  }

  select(item) {
    const getHighlight = (selected) => selected?.mark ?? selected?.element;
    getHighlight(this.selected)?.classList.remove('selected');
    getHighlight(item)?.classList.add('selected');
    this.selected = item;
    const [noun, plural] = this.isFiltered ? ['match', 'matches'] : ['problem', 'problems'];
    const count = this.steps.length;
    const position = this.steps.indexOf(item) + 1;
    this.counter.value = `${position > 0 ? `${position} of ` : ''}${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
    for (const button of this.buttons) button.disabled = count === 0;
    if (!inspector) return;
    const hadFocus = inspector.contains(document.activeElement);
    const isNumber = Boolean(item && !item.isClaim);
    inspector.replaceChildren(...(isNumber ? this.renderNumber(item) : this.renderSteps()));
    inspector.classList.toggle('active', isNumber || (!item && this.isFiltered));
    inspector.setAttribute('aria-live', isNumber ? 'polite' : 'off');
    inspector.scrollTop = 0;
    if (hadFocus) this.buttons[1].focus({preventScroll: true});
  }

  renderNumber(item) {
    const cloneAll = (selector) => [...item.element.querySelectorAll(selector)].map((node) => node.cloneNode(true));
    const renderValue = (label, text) => createElement('div', '', createElement('dt', '', label), createElement('dd', '', text));
    return [
      createButton('close', () => this.select(null), 'Close'),
      createElement('div', item.status, ...cloneAll('.tag'), createElement('h3', '', item.name),
                    createElement('dl', 'values', renderValue('Printed', item.printed[0]),
                                  renderValue('Computed', item.computed[0] || 'none')),
                    ...cloneAll('q, .reason')),
    ];
  }

  renderSteps() {
    const renderStep = (item) => createElement('li', item.isFlagged ? 'fragile' : item.status, createButton('', () => {
      this.select(item);
      this.scrollToSelection();
    }, createElement('span', 'tag', item.status === 'differs' ? '✗' : item.isFlagged ? '!' : item.status === 'unchecked' ? '?' : '✓'),
    ' ', createElement('b', '', item.isClaim ? '' : item.printed[0]), ' ', item.name));
    const omittedCount = this.steps.length - MAX_LISTED_ITEMS;
    const hint = omittedCount > 0 ? `Next reaches ${omittedCount.toLocaleString('en')} more.` :
        this.isFiltered ? '' : 'Select any marked number to see its computed value and its source.';
    return [
      createElement('h3', '', `${this.steps.length > 0 ? '' : 'No '}${this.isFiltered ? 'matches' : 'problems'}`),
      createElement('ul', 'steps', ...this.steps.slice(0, MAX_LISTED_ITEMS).map(renderStep)),
      createElement('p', 'quiet', hint),
    ];
  }
}

// Enlarges the pages, which then scroll sideways, and keeps the selected number or the current page in view.
function toggleZoom(button, pages) {
  const isVisible = (element) => element.getBoundingClientRect().bottom > 0 && element.getBoundingClientRect().top < innerHeight;
  const anchor = [...document.querySelectorAll('.sheet .selected'), ...pages].find(isVisible);
  const isZoomed = toolbar.parentElement.classList.toggle('zoomed');
  button.ariaPressed = String(isZoomed);
  for (const page of pages) page.tabIndex = isZoomed ? 0 : -1;
  anchor?.scrollIntoView({block: 'center', inline: 'center'});
}

if (toolbar) {
  new Explorer();
  const button = document.getElementById('zoom');
  const pages = [...document.querySelectorAll('.page')];
  button.hidden = pages.length === 0;
  button.onclick = () => toggleZoom(button, pages);
}

// A printed report cannot be expanded, so it shows the figures and each claim that needs an action.
let expandedForPrint = [];
addEventListener('beforeprint', () => {
  expandedForPrint = [...document.querySelectorAll(':is(.figure-pairs, .checklist details, .claim.failed, .claim.fragile):not([open])')];
  for (const details of expandedForPrint) details.open = true;
});
addEventListener('afterprint', () => {
  for (const details of expandedForPrint) details.open = false;
});
)js";

}  // namespace referee::audit
