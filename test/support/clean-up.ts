// A setup file runs again for each test file, even where the files share their modules.
import { afterAll, vi } from "vitest";
import { removeScratchFolders } from "./folders.js";

afterAll(() => {
  vi.unstubAllEnvs().unstubAllGlobals();
  removeScratchFolders();
});
