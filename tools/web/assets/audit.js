// Renders an audit's status: the toolbar above its report, and its entry in the list of audits.
import {formatCount, h, renderInlineCode, renderTag} from './dom.js';

const formatTime = (time) =>
    new Date(time).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'short'});
const describeExpiry = (status) =>
    status.expiresAt ? `Expires ${formatTime(status.expiresAt)}` : 'Kept until you delete it';

export const renderFailedCallNotice = () =>
    h('p', {class: 'notice warning'},
      'The paper\'s text may have reached the provider, but no model answered. Only rules read it.');

export const renderTimelineItem = (event) =>
    h('li', {class: event.status}, h('span', {class: 'quiet'}, event.stage),
      h('span', {}, renderInlineCode(event.title), event.detail && [': ', renderInlineCode(event.detail)]));

// On loopback, the reader is normally the person who started the server.
function renderInstallationNotice(health) {
  const advice = health.exposed ?
      'Ask its operator to enable that, or run referee on your own machine.' :
      'To enable that, restart it with `referee serve --install-dependencies`, and upload the files again.';
  return h(
      'p', {class: 'notice warning'}, 'The code needs libraries, and this server does not install any. ',
      renderInlineCode(advice));
}

function renderDownloadMenu(status) {
  const renderItem = (part, text, description) =>
      h('li', {}, h('a', {href: `/api/audits/${status.id}/${part}`}, text),
        h('p', {class: 'quiet'}, description));
  return h(
      'ul', {id: 'downloads', popover: ''},
      renderItem('report.html?download', 'Report', 'One HTML file that works offline'),
      renderItem('letter.md', 'Letter', 'The findings in Markdown, to edit and send to the authors'),
      renderItem('ledger.json', 'Ledger', 'Every result, as JSON'),
      renderItem('packet.zip', 'Packet', 'The evidence, which anyone can check again'),
      status.hasInferredClaims &&
          renderItem('claims.yaml', 'claims.yaml', 'The inferred claims, to correct and add to the package'));
}

export function renderAudit(status, health, onDelete) {
  const reportUrl = `/api/audits/${status.id}/report.html`;
  const {keepCount} = health.limits;
  return [
    h('div', {class: 'toolbar'},
      h('p', {}, status.files?.length > 0 && h('strong', {class: 'files'}, status.files.join(' · ')),
        h('span', {id: 'expiry', class: 'quiet'}, describeExpiry(status),
          keepCount && `, or after ${formatCount(keepCount, 'newer audit')}`, '.')),
      h('div', {class: 'controls'}, h('button', {popovertarget: 'downloads'}, 'Download'),
        renderDownloadMenu(status),
        h('a', {class: 'button', href: reportUrl, target: '_blank'}, 'Open in a new tab'),
        h('button', {onclick: onDelete}, 'Delete'))),
    status.hasFailedModelCall && renderFailedCallNotice(),
    status.needsInstallation && !health.installsDependencies && renderInstallationNotice(health),
    h('p', {class: 'print-only'}, 'To print the report, select "Open in a new tab" and print that tab.'),
    h('iframe', {src: reportUrl, title: `Report: ${status.title}`}),
  ];
}

function renderOutcome({state, verdict, findings}) {
  if (state === 'running') return renderTag('unchecked', 'running');
  if (state === 'error') return renderTag('failed', 'did not finish');
  return [findings && `${findings} · `, renderTag(verdict)];
}

export function renderAuditList(statuses, onDelete) {
  const renderEntry = (status) => {
    const details = [
      ...status.files ?? [], status.startedAt && formatTime(status.startedAt),
      status.state === 'finished' && describeExpiry(status)
    ];
    const action = status.state === 'running' ? 'Cancel' : 'Delete';
    return h(
        'li', {},
        h('div', {}, h('a', {href: `/audits/${status.id}`}, status.title), h('p', {}, renderOutcome(status)),
          h('p', {class: 'quiet'}, details.filter(Boolean).join(' · '))),
        h('button', {'aria-label': `${action} ${status.title}`, onclick: () => onDelete(status)}, action));
  };
  return statuses.length > 0 &&
      [h('h2', {}, 'Your audits'), h('ul', {class: 'records audits'}, statuses.map(renderEntry))];
}
