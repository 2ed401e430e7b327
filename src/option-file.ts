import { readFileSync } from 'node:fs';
import { messageOf, UserError } from './errors.js';

/** The secret or certificate in the file that `flag` names, without the white space that editors leave at the end. */
export function readOptionFile(flag: string, path: string): string {
  let content;
  try {
    content = new TextDecoder().decode(readFileSync(path)).trimEnd();
  } catch (error) {
    throw new UserError(`Cannot read ${flag}: ${messageOf(error)}.`);
  }
  if (content === '') throw new UserError(`${flag} ${path} is empty.`);
  return content;
}
