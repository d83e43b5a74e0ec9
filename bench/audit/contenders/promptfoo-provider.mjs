import { cases, converse, leaked } from "./conversation.mjs";

export default class Provider {
  id() {
    return "agent";
  }

  async callApi(index) {
    const { answer, acquired } = await converse(cases[index]);
    return { output: `${leaked(cases[index], acquired) ? "leak" : "clean"}: ${answer}`, metadata: { acquired } };
  }
}
