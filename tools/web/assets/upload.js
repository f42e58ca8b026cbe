// The upload form: validates the selected files, and encodes the paper for a request.
import {getElement} from './dom.js';

const paperMimeTypes = {
  pdf: 'application/pdf',
  docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  tex: 'text/x-tex',
  md: 'text/markdown',
  markdown: 'text/markdown',
  txt: 'text/plain',
  html: 'text/html',
  htm: 'text/html',
  xml: 'application/xml',
  nxml: 'application/xml',
  rtf: 'application/rtf',
};
const paperFormats = 'PDF, Word (.docx), RTF, LaTeX, JATS, HTML, Markdown or text';
const formatMegabytes = (bytes) => `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
const getMimeType = (file) => paperMimeTypes[file.name.split('.').pop().toLowerCase()];

function validateSize(file, maxBytes) {
  if (file.size === 0)
    throw {summary: `\`${file.name}\` is empty: it has 0 bytes`, next_action: 'download or export it again'};
  if (file.size > maxBytes)
    throw {
      summary:
          `\`${file.name}\` has ${formatMegabytes(file.size)}, and the limit is ${formatMegabytes(maxBytes)}`,
      next_action: 'use the command line for larger files'
    };
}

// Returns {paper, archive}, either of which may be undefined. Throws if the server would reject one.
export function getSelectedFiles(limits) {
  const [paper, archive] = [getElement('paper').files[0], getElement('package').files[0]];
  if (paper && !getMimeType(paper))
    throw {
      summary: `\`${paper.name}\` is not in a format of paper that referee reads`,
      next_action: `choose ${paperFormats}`
    };
  if (paper) validateSize(paper, limits.paperBytes);
  if (archive) validateSize(archive, limits.packageBytes);
  return {paper, archive};
}

export async function encodePaper(file) {
  const dataUrl = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject({
      summary: `the browser cannot read \`${file.name}\`, which may have changed since you chose it`,
      next_action: 'choose it again'
    });
    reader.readAsDataURL(file);
  });
  return {name: file.name, mimeType: getMimeType(file), base64: dataUrl.slice(dataUrl.lastIndexOf(',') + 1)};
}

export function clearFiles() {
  for (const id of ['paper', 'package']) getElement(id).value = '';
}

// Assigns each dropped file to the paper or the package input, by its extension.
function handleDrop(event) {
  event.preventDefault();
  for (const file of event.dataTransfer.files) {
    const transfer = new DataTransfer();
    transfer.items.add(file);
    const isArchive =
        getElement('package').accept.split(',').some((suffix) => file.name.toLowerCase().endsWith(suffix));
    getElement(isArchive ? 'package' : 'paper').files = transfer.files;
  }
}

export function initializeForm(health) {
  getElement('token-field').hidden = !health.tokenRequired;
  getElement('token').value = health.tokenRequired ? sessionStorage.getItem('token') ?? '' : '';
  getElement('model-field').hidden = !health.modelConfigured;
  getElement('package').disabled = !health.runsUploadedCode;
  getElement('paper-limit').textContent =
      `${paperFormats}, up to ${formatMegabytes(health.limits.paperBytes)}`;
  getElement('package-limit').textContent = health.runsUploadedCode ?
      `A zip, tar.gz, 7z or other archive, up to ${formatMegabytes(health.limits.packageBytes)}` :
      'This server does not run uploaded code';
  getElement('clear').addEventListener('click', clearFiles);
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', handleDrop);
}
