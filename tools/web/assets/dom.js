// DOM and HTTP helpers. Strings are always inserted as text nodes, so submitted text cannot inject markup.

export const getElement = (id) => document.getElementById(id);
const flattenChildren = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// Creates an element, in hyperscript style. An attribute named `onEVENT` adds an event listener.
export function h(name, attributes, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith('on')) {
      element.addEventListener(key.slice(2), value);
    } else {
      element.setAttribute(key, value);
    }
  }
  element.append(...flattenChildren(children));
  return element;
}

export const setChildren = (element, ...children) => element.replaceChildren(...flattenChildren(children));
export const renderTag = (className, text = className) => h('span', {class: `tag ${className}`}, text);
export const formatCount = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`;
export const renderList = (name, items) => h(name, {}, items.map((item) => h('li', {}, item)));
export const renderDefinitionList = (pairs) =>
    h('dl', {},
      pairs.filter((pair) => pair?.[1]).map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));

// Renders backquoted spans of `text` as <code>. Returns `text` unchanged if its backquotes are unbalanced.
export function renderInlineCode(text) {
  const parts = text.split('`');
  return parts.length % 2 ? parts.map((part, i) => i % 2 ? h('code', {}, part) : part) : text;
}

const toSentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? '' : '.');

// Shows `error`, an object {summary, next_action, isNotice}, or clears the last one if it is null.
export function showError(error) {
  const summary = error?.summary ?? `the page failed: ${error?.message}`;
  setChildren(
      getElement('problem'),
      error &&
          h('p', {class: error.isNotice ? 'notice' : 'notice failed'},
            h('strong', {}, renderInlineCode(toSentence(summary))), ' ',
            error.next_action && renderInlineCode(toSentence(error.next_action))));
  if (error) getElement('problem').scrollIntoView({block: 'nearest'});
}

// Calls fetch(). For a status other than 2xx, throws the `error` object of the response body. If the server
// is unreachable, throws one with the code `network`.
export async function sendRequest(path, options = {}) {
  const networkError = {
    code: 'network',
    summary: 'the server is not answering: it was stopped, or the connection was lost',
    next_action: 'check that it is running, and try again'
  };
  const response = await fetch(path, options).catch((error) => {
    throw options.signal?.aborted ? error : networkError;
  });
  if (response.ok) return response;
  // A proxy's own error page is not JSON.
  const {error} = await response.json().catch(() => ({}));
  if (error) throw error;
  throw response.status >= 502 ? networkError :
                                 {summary: `the request failed with HTTP status ${response.status}`};
}
