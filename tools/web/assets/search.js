// Searches `records`, which records.js defines.
const query = new URLSearchParams(location.search).get('q') ?? '';
const normalizeText = (text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
const words = normalizeText(query).split(/\s+/);
const matches =
    records.filter((record) => words.every((word) => normalizeText(record.join(' ')).includes(word)));
const createElement = (name, properties, ...children) => {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
};

document.querySelector('[name=q]').value = query;
document.getElementById('count').textContent =
    `${matches.length} found${matches.length > 200 ? '; the newest 200 are shown' : ''}`;
document.getElementById('found').append(...matches.slice(0, 200).map(
    ([stem, title, verdict, date, authors]) => createElement(
        'li', {}, createElement('a', {href: `records/${stem}.html`}, title),
        createElement(
            'p', {className: 'quiet'}, createElement('span', {className: `tag ${verdict}`}, verdict),
            ` ${stem} · ${date} ${authors}`))));
