// Usage: node count.mjs FILE
// FILE holds a JSON array of texts. Prints each one's o200k_base tokens.
import { readFileSync } from 'node:fs';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

for (const text of JSON.parse(readFileSync(process.argv[2], 'utf8'))) {
  console.log(countTokens(text, { disallowedSpecial: new Set() }));
}
