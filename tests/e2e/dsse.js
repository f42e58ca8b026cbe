// dsse.js ENVELOPE PUBLIC-KEY: verify an envelope with nothing of referee's, and print its statement.
const {dsse} = require('@sigstore/core');
const crypto = require('crypto');
const fs = require('fs');

const envelope = JSON.parse(fs.readFileSync(process.argv[2]));
const key = crypto.createPublicKey(fs.readFileSync(process.argv[3]));
const payload = Buffer.from(envelope.payload, 'base64');
const [{keyid, sig}] = envelope.signatures;
const id = crypto.createHash('sha256').update(key.export({type: 'spki', format: 'der'})).digest('hex');
const signed = dsse.preAuthEncoding(envelope.payloadType, payload);
if (keyid !== id || !crypto.verify(null, signed, key, Buffer.from(sig, 'base64'))) process.exit(1);
console.log(payload.toString());
