const rows = require('fs').readFileSync('doses.csv', 'utf8').trim().split('\n').slice(1);
console.log(rows.reduce((sum, row) => sum + Number(row.split(',')[2]), 0) / rows.length);
