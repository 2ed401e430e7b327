/**
 * A mistake that the user can put right. Its message is one line that gives the value, the limit and the setting to
 * change; the command line prints it without a stack trace.
 */
export class UserError extends Error {
  override name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
