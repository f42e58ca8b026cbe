// The submitter's page. The access key is in the URL fragment, which browsers omit from request URLs.
import {getElement, h, renderDefinitionList, renderInlineCode, renderList, sendRequest, setChildren, showError} from './dom.js';

const outcomes = {
  neutral: ['reproduced', 'No blocking problem'],
  revision_required: ['fragile', 'Revision required'],
  rejected: ['failed', 'Rejected'],
};
let lastResponseText = '';

async function callApi(action = '', request) {
  const headers = {'x-referee-key': location.hash.slice(1), 'content-type': 'application/json'};
  try {
    const text = await (await sendRequest(
                            `/api${location.pathname}${action}`,
                            {method: action ? 'POST' : 'GET', headers, body: JSON.stringify(request)}))
                     .text();
    if (text === lastResponseText) return;
    lastResponseText = text;
    showError(null);
    renderSubmission(JSON.parse(text));
    if (action) document.querySelector('h1').focus();
  } catch (error) {
    if (action) await callApi();
    showError(error);
  }
}

function describeStatus(view) {
  if (view.status === 'registered')
    return [
      'reproduced', 'Registered',
      [
        h('a', {href: `/registry/records/${view.registered_entry}.html`}, view.registered_entry),
        ' is public.'
      ]
    ];
  const privacyNote = view.files_are_public ? '' : ' Nothing is public.';
  if (view.status === 'withdrawn') return ['unverifiable', 'Withdrawn', 'It will not be registered.'];
  if (view.registration_consent) return ['reproduced', 'Consent given', 'The registry will now publish it.'];
  if (view.review)
    return [
      ...outcomes[view.review.outcome],
      (view.review.outcome === 'neutral' ? 'Read the review, then decide.' :
                                           'Correct the package and submit it again.') +
          privacyNote
    ];
  return ['unverifiable', view.status.replaceAll('-', ' '), 'This page updates itself.'];
}

const renderReview = (review) =>
    [h('h2', {}, 'The review'),
     h('p', {class: 'quiet'}, `By ${review.reviewer_models.join(', ')}`),
     h('p', {}, renderInlineCode(review.summary)),
     review.requested_changes.length > 0 &&
         [h('h3', {}, 'Requested changes'), renderList('ol', review.requested_changes.map(renderInlineCode))],
     renderDefinitionList(review.checks.map(
         (check) =>
             [check.step.replaceAll('_', ' '),
              [
                renderInlineCode(check.summary),
                check.findings.length > 0 &&
                    renderList(
                        'ul',
                        check.findings.map(
                            (finding) =>
                                [renderInlineCode(finding.message), ' ',
                                 h('span', {class: 'quiet'}, finding.evidence)]))
              ]])),
];

function renderConfirmationForm(statement, button, action) {
  const handleSubmit = (event) => {
    event.preventDefault();
    action();
  };
  return h(
      'form', {onsubmit: handleSubmit},
      h('p', {}, h('label', {}, h('input', {type: 'checkbox', required: ''}), ' ', statement)),
      h('p', {}, button));
}

function renderSubmission(view) {
  const [className, heading, explanation] = describeStatus(view);
  const canConsent =
      view.status === 'review-ready' && view.review?.outcome === 'neutral' && !view.registration_consent;
  setChildren(
      getElement('view'),
      h('div', {class: `verdict ${className}`}, h('strong', {}, heading), h('p', {}, explanation)),
      view.files_are_public && view.status !== 'registered' &&
          h('p', {class: 'notice'},
            'On your consent, publishing began: your files may be in the public archive, and withdrawing does not remove them.'),
      view.diagnostics.map(
          (diagnostic) =>
              h('p', {class: 'notice failed'}, h('strong', {}, diagnostic.summary), ' ',
                diagnostic.next_action)),
      view.review && renderReview(view.review),
      view.public_files &&
          [
            h('h2', {}, 'Files that will become public'),
            h('p', {}, 'If one of these must stay private, withdraw, remove it and submit again.'),
            renderList('ul', view.public_files.map((path) => h('code', {}, path)))
          ],
      canConsent &&
          [
            h('h2', {}, 'Your consent'),
            renderConfirmationForm(
                [
                  'Publish exactly this review (', h('code', {}, view.review_sha256.slice(0, 12)),
                  ') and every file listed above. I know that this cannot be undone.'
                ],
                h('button', {class: 'primary'}, 'Consent to registration'),
                () => callApi('/consent', {review_sha256: view.review_sha256}))
          ],
      h('h2', {}, 'Progress'),
      h('ol', {class: 'timeline'},
        view.events.map(
            (event) =>
                h('li', {class: 'done'}, h('span', {class: 'quiet'}, event.at.slice(0, 16).replace('T', ' ')),
                  event.note))),
      !['registered', 'withdrawn'].includes(view.status) && [
        h('h2', {}, 'Withdrawal'),
        renderConfirmationForm(
            'Take this submission back for good.', h('button', {}, 'Withdraw'),
            () => callApi('/withdraw', {}))
      ]);
}

callApi();
addEventListener('hashchange', () => callApi());
setInterval(() => document.hidden || callApi(), 20000);
