// The requests of the audit page, and the list of audit ids that this browser stores.
import {getElement, sendRequest} from './dom.js';

const maxIdsPerRequest = 100;
const maxStoredIds = 1000;

// Returns the response's JSON, or null if it has no body. `body` is a File, or a value to send as JSON.
export async function callApi(method, path, body, signal) {
  const isFile = body instanceof File;
  const headers = {
    'content-type': isFile ? 'application/octet-stream' : 'application/json',
    'x-referee-token': encodeURI(getElement('token').value.trim())
  };
  const response = await sendRequest(
      `/api/${path}`, {method, headers, body: isFile ? body : JSON.stringify(body), signal});
  return JSON.parse(await response.text() || 'null');
}

// The response sets a cookie, which authenticates the report's frame and the download links.
export async function submitToken(signal) {
  if (!getElement('token').value) return;
  await callApi('POST', 'token', {}, signal);
  sessionStorage.setItem('token', getElement('token').value);
}

// Returns the status of each of `ids` that the server has.
export async function fetchStatuses(ids, signal) {
  const statuses = [];
  for (let index = 0; index < ids.length; index += maxIdsPerRequest) {
    const query = ids.slice(index, index + maxIdsPerRequest).join(',');
    statuses.push(...(await callApi('GET', `audits?ids=${query}`, undefined, signal)).audits);
  }
  return statuses;
}

// Storage may be disabled or full. The page then works without a list of audits.
export function loadAuditIds() {
  try {
    return JSON.parse(localStorage.getItem('audits') ?? '[]').map((entry) => entry.id);
  } catch {
    return [];
  }
}

function saveAuditIds(ids) {
  try {
    localStorage.setItem('audits', JSON.stringify(ids.slice(0, maxStoredIds).map((id) => ({id}))));
  } catch {
    // See loadAuditIds.
  }
}

export function storeAuditId(id) {
  if (!loadAuditIds().includes(id)) saveAuditIds([id, ...loadAuditIds()]);
}

export async function deleteAudit(id) {
  await callApi('DELETE', `audits/${id}`).catch((error) => {
    if (error.code !== 'http.not_found') throw error;
  });
  saveAuditIds(loadAuditIds().filter((storedId) => storedId !== id));
}
