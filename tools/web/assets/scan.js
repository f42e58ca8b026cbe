// Renders the result of a scan, which has no stored report.
import {renderFailedCallNotice} from './audit.js';
import {formatCount, h, renderInlineCode, renderTag, setChildren} from './dom.js';

const performerLabels = {
  rules: 'rules',
  live: 'a live model',
  recorded: 'a recording of a model'
};
const pageSize = 25;
// A paper may print a minus sign or an en dash where a reader types a hyphen.
const normalizeText = (text) => text.toLowerCase().replace(/[−–]/g, '-').trim();
const renderBanner = (className, heading, ...texts) =>
    h('div', {class: `verdict ${className}`}, h('strong', {}, heading),
      texts.filter(Boolean).map((text) => h('p', {}, renderInlineCode(text))));

// Each of `items` is {kind, text, render}. Items are rendered `pageSize` at a time, and all at once for
// printing.
function renderFilterableList(items, kinds, noun) {
  const container = h('div', {class: 'items'});
  const status = h('p', {class: 'quiet', role: 'status'});
  const search = h('input', {
    type: 'search',
    'aria-label': `Search the ${noun}s`,
    placeholder: 'Search',
    oninput: () => renderItems(pageSize)
  });
  const choices = kinds.filter((kind) => items.some((item) => item.kind === kind));
  const filter =
      h('select', {'aria-label': 'Show', onchange: () => renderItems(pageSize)},
        h('option', {value: ''}, 'All'), choices.map((kind) => h('option', {}, kind)));
  const moreButton =
      h('button', {onclick: () => renderItems(container.children.length + 4 * pageSize, true)}, 'Show more');
  const sorted = items.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  function renderItems(maxCount, extend = false) {
    const matches = sorted.filter(
        (item) => (!filter.value || item.kind === filter.value) &&
            normalizeText(item.text).includes(normalizeText(search.value)));
    if (!extend) setChildren(container);
    const added = matches.slice(container.children.length, maxCount).map((item) => item.render());
    container.append(...added);
    if (extend) added[0]?.focus();
    status.textContent = matches.length > maxCount ? `${maxCount} of ${formatCount(matches.length, noun)}` :
                                                     formatCount(matches.length, noun);
    moreButton.hidden = matches.length <= maxCount;
  }
  renderItems(pageSize);
  addEventListener('beforeprint', () => renderItems(Infinity, true));
  return [items.length > 5 && h('div', {class: 'controls'}, filter, search, status), container, moreButton];
}

function renderQuotation({where, table}) {
  const position = where.page ? `page ${where.page}` : `line ${where.line}`;
  const bracket = table?.bracket && !where.excerpt.includes(table.bracket) ? ` ${table.bracket}` : '';
  return h(
      'blockquote', {}, table ? `${table.row}: ` : where.before, h('mark', {}, where.excerpt + bracket),
      !table && where.after, ' ',
      h('cite', {}, table ? `${table.name}, column ${table.column}, ${position}` : position));
}

function renderStatistics(results) {
  const getConsistency = (result) => result.consistent === null ? 'unchecked' :
      result.consistent                                         ? 'consistent' :
                                                                  'inconsistent';
  const renderResult = (result) =>
      h('div', {class: `statistic ${getConsistency(result)}`, tabindex: -1},
        renderTag(getConsistency(result)), ' ', result.explanation,
        result.found_by !== 'rules' && ` Proposed by ${performerLabels[result.found_by]}.`,
        renderQuotation(result));
  return renderFilterableList(
      results.map((result) => ({
                    kind: getConsistency(result),
                    text: [
                      result.where.before, result.where.excerpt, result.where.after, result.table?.name,
                      result.table?.row, result.table?.bracket
                    ].join(' '),
                    render: () => renderResult(result)
                  })),
      ['inconsistent', 'consistent', 'unchecked'], 'statistic');
}

export function renderScan(scan) {
  const {papers: [paper], results, timeline} = scan;
  const downloadUrl = URL.createObjectURL(new Blob([JSON.stringify(scan, null, 2)]));
  const inconsistentCount = results.filter((result) => result.consistent === false).length;
  const checkedCount = results.filter((result) => result.consistent !== null).length;
  const [className, heading] = paper.unread ? ['unverifiable', 'not read'] :
      inconsistentCount                     ? ['failed', `${inconsistentCount} inconsistent`] :
      paper.gaps.length ? ['unverifiable', 'read only in part'] :
      checkedCount      ? ['reproduced', 'consistent'] :
                          ['unverifiable', 'nothing to check'];
  const extractor =
      paper.model_call ? `rules and ${performerLabels[paper.model_call.performed_by]}` : 'rules';
  return [
    h('h1', {tabindex: -1}, paper.name),
    renderBanner(
        className, heading,
        paper.unread ?
            `${paper.unread}.` :
            `${formatCount(results.length, 'statistic')} found by ${extractor}, of which ${
                checkedCount} could be checked against their own other numbers. No data were used.`),
    timeline.some((event) => event.title === 'No live model answered') && renderFailedCallNotice(),
    paper.gaps.map((gap) => h('p', {class: 'notice'}, 'Read only in part: ', renderInlineCode(gap), '.')),
    h('p', {class: 'actions'},
      h('a', {class: 'button', href: downloadUrl, download: 'scan.json'}, 'Download as JSON'),
      h('span', {class: 'quiet'},
        'The server does not keep a scan. To check the numbers against data, upload the code and data too.')),
    results.length > 0 && [h('h2', {}, 'Statistics'), renderStatistics(results)],
  ];
}
