/** Where a run was started from. The user's code shares the process, and may change its folder or its variables. */
export const surroundings = present();

function present(): { cwd: string; onGitHub: boolean; stepSummary: string | undefined } {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = process.env;
  return { cwd: process.cwd(), onGitHub: GITHUB_ACTIONS === "true", stepSummary: GITHUB_STEP_SUMMARY };
}

/** Call it before any code of the user's is loaded. */
export function noteSurroundings(): void {
  Object.assign(surroundings, present());
}
