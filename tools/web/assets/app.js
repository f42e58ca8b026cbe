// The audit page: client-side routing, and starting, following and deleting audits.
import {callApi, deleteAudit, fetchStatuses, loadAuditIds, storeAuditId, submitToken} from './api.js';
import {renderAudit, renderAuditList, renderTimelineItem} from './audit.js';
import {getElement, h, setChildren, showError} from './dom.js';
import {renderScan} from './scan.js';
import {clearFiles, encodePaper, getSelectedFiles, initializeForm} from './upload.js';

const runningPollMilliseconds = 400;
const idlePollMilliseconds = 3000;
let health;
// Aborted when another view replaces the current one.
let viewController = new AbortController();

const getCurrentAuditId = () => /^\/audits\/([^/]*)/.exec(location.pathname)?.[1].replace(/\W/g, '');
const isNetworkError = (error) => error.code === 'network';

function sleep(milliseconds, signal) {
  const {promise, resolve} = Promise.withResolvers();
  setTimeout(resolve, milliseconds);
  return promise.then(() => signal.throwIfAborted());
}

function showSection(name, title, content) {
  for (const id of ['audit', 'scan']) setChildren(getElement(id), id === name && content);
  for (const id of ['start', 'running', 'audit', 'scan']) getElement(id).hidden = id !== name;
  document.title = title;
  getElement(name).querySelector('h1, iframe').focus();
}

function showRunningSection(title, note, onCancel) {
  getElement('running-title').textContent = title;
  getElement('running-note').textContent = note;
  getElement('cancel').onclick = onCancel;
  setChildren(getElement('timeline'));
  setChildren(getElement('progress'));
  showSection('running', title);
}

// Replaces the current view with `view`, an async function of an AbortSignal. If it throws, shows the error
// above the upload form.
async function openView(view) {
  viewController.abort();
  const {signal} = viewController = new AbortController();
  showError(null);
  try {
    await view(signal);
  } catch (error) {
    if (!signal.aborted) openStartView(error);
  }
}

// Keeps the list of audits equal to what the server has.
function openStartView(error) {
  return openView(async (signal) => {
    showSection('start', 'referee');
    showError(error);
    let renderedJson;
    while (true) {
      const canList = !health.tokenRequired || sessionStorage.getItem('token');
      const statuses = canList ? await fetchStatuses(loadAuditIds(), signal).catch(() => []) : [];
      signal.throwIfAborted();
      const json = JSON.stringify(statuses.map(({id, state}) => [id, state]));
      if (json !== renderedJson)
        setChildren(getElement('recent'), renderAuditList(statuses, confirmDeletion));
      renderedJson = json;
      await sleep(idlePollMilliseconds, signal);
    }
  });
}

function returnToStart(notice) {
  history.replaceState(null, '', '/');
  openStartView(notice && {summary: notice, isNotice: true});
}

const removeAudit = (id, notice) => deleteAudit(id).then(() => returnToStart(notice), showError);

function confirmDeletion({id, title, state}) {
  if (state === 'error') return removeAudit(id);
  const dialog = getElement('confirm-deletion');
  getElement('deletion-question').textContent = state === 'running' ?
      `Stop the audit of “${title}”, and delete its files?` :
      `Delete the audit of “${title}”, with its report and files? This cannot be undone.`;
  dialog.returnValue = '';
  dialog.onclose = () => dialog.returnValue === 'delete' && removeAudit(id, 'the audit was deleted');
  dialog.showModal();
}

// Returns the status of the audit `id`, or undefined if the server does not have it. Retries for as long as
// the server is unreachable.
async function waitForStatus(id, signal) {
  for (let attempt = 0;; ++attempt) {
    try {
      const [status] = await fetchStatuses([id], signal);
      if (attempt > 0) showError(null);
      return status;
    } catch (error) {
      if (!isNetworkError(error)) throw error;
      if (attempt === 0)
        showError({summary: error.summary, next_action: 'this page keeps trying to reconnect'});
      await sleep(1000, signal);
    }
  }
}

function showProgress({timeline, progress, startedAt}) {
  const list = getElement('timeline');
  list.append(...timeline.slice(list.children.length).map(renderTimelineItem));
  const seconds = Math.max(0, Math.floor((Date.now() - Date.parse(startedAt)) / 1000));
  const elapsed = seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  getElement('progress').textContent = `Running for ${elapsed}${progress ? `; ${progress}` : ''}`;
}

// Returns the final status of the running audit that `status` describes.
async function waitForCompletion(status, signal) {
  const {id} = status;
  showRunningSection(
      `Checking ${status.title}`,
      'The audit continues if you reload or close this page. You can return to it from the first page.',
      () => removeAudit(id, 'the audit was cancelled, and nothing was kept'));
  while (status?.state === 'running') {
    showProgress(status);
    await sleep(runningPollMilliseconds, signal);
    status = await waitForStatus(id, signal);
  }
  if (status) return status;
  throw {
    summary: 'the audit did not finish: the server was stopped, or the audit was cancelled elsewhere',
    next_action: 'start it again'
  };
}

async function followAudit(id, signal) {
  let status = await waitForStatus(id, signal);
  if (!status)
    throw {
      summary: 'this audit has expired or was deleted, or the server was stopped while it ran',
      next_action: 'run it again for a new result'
    };
  storeAuditId(id);
  if (status.state === 'running') status = await waitForCompletion(status, signal);
  if (status.state === 'error') {
    await deleteAudit(id);
    history.replaceState(null, '', '/');
    throw status.error;
  }
  clearFiles();
  showSection('audit', status.title, renderAudit(status, health, () => confirmDeletion(status)));
  // The loaded report stays readable after the server has removed it, but the links stop working.
  while (status) {
    await sleep(idlePollMilliseconds, signal);
    status = await waitForStatus(id, signal);
  }
  getElement('audit').querySelector('.controls').remove();
  getElement('expiry').textContent =
      'This audit has expired or was deleted. It is shown until you leave this page.';
}

// Runs `sendRequests`, which a reload would abort, with a progress view and a prompt before leaving.
async function runUpload(title, signal, sendRequests) {
  showRunningSection(title, 'Keep this page open.', () => returnToStart('cancelled, and nothing was kept'));
  const preventUnload = (event) => event.preventDefault();
  addEventListener('beforeunload', preventUnload);
  try {
    await submitToken(signal);
    return await sendRequests();
  } finally {
    removeEventListener('beforeunload', preventUnload);
  }
}

function openNewAudit(id, signal) {
  storeAuditId(id);
  history.pushState(null, '', `/audits/${id}`);
  return followAudit(id, signal);
}

async function auditSample({name, title}, signal) {
  const {id} =
      await runUpload(`Checking ${title}`, signal, () => callApi('POST', `audits/${name}/start`, {}, signal));
  await openNewAudit(id, signal);
}

const showScan = (scan) => showSection('scan', scan.papers[0].name, renderScan(scan));

async function checkFiles(signal) {
  const {paper, archive} = getSelectedFiles(health.limits);
  if (!paper && !archive) {
    // Submitting only a token opens the audit that asked for it.
    if (health.tokenRequired && getCurrentAuditId()) return routeLocation(signal);
    throw {
      summary: 'there is nothing to check',
      next_action: 'choose a paper, an archive of its code and data, or both'
    };
  }
  const request = {paper: paper && await encodePaper(paper), sendPaperToModel: getElement('model').checked};
  getElement('model').checked = false;  // consent covers one request
  if (archive) {
    const {id} = await runUpload(`Uploading ${archive.name}`, signal, async () => {
      const upload = await callApi('POST', 'packages', archive, signal);
      return callApi(
          'POST', 'audits/upload/start', {...request, package: upload.id, packageName: archive.name}, signal);
    });
    return openNewAudit(id, signal);
  }
  const scan = await runUpload(
      `Checking ${paper.name}`, signal, () => callApi('POST', 'claims/extract', request, signal));
  scan.papers[0].name = paper.name;
  history.pushState(scan, '', '/?scan');
  showScan(scan);
  clearFiles();
}

async function routeLocation(signal) {
  if (history.state) return showScan(history.state);
  if (getCurrentAuditId() === undefined) return openStartView();
  await submitToken(signal);
  await followAudit(getCurrentAuditId(), signal);
}

function renderSample(sample) {
  const button =
      h('button', {class: 'card', onclick: () => openView((signal) => auditSample(sample, signal))},
        h('strong', {}, sample.title),
        h('span', {class: 'quiet'}, sample.about,
          !sample.isAvailable && ` It needs ${sample.requires}, which this server lacks.`));
  button.disabled = !sample.isAvailable;
  return button;
}

try {
  health = await callApi('GET', 'health');
  initializeForm(health);
  getElement('registry').hidden = !health.registryConfigured;
  setChildren(getElement('samples'), health.samples.map(renderSample));
  getElement('upload').addEventListener('submit', (event) => {
    event.preventDefault();
    openView(checkFiles);
  });
  addEventListener('popstate', () => openView(routeLocation));
  openView(routeLocation);
} catch (error) {
  showError(error);
}
