import { connect } from "../../../provider/google/connect";
import { startSimulator } from "../../../simulator";

/** Gives each test a simulator, and drives one resource of `handler` against it as the engine would. */
export function useResource(handler) {
  const world = { sim: undefined, saved: undefined, warnings: [], apply, services };
  beforeEach(async () => Object.assign(world, { sim: await startSimulator(), saved: undefined, warnings: [] }));
  afterEach(() => world.sim.stop());

  function services() {
    const reporter = { warn: (text) => world.warnings.push(text) };
    return { google: connect({}, world.sim.project, { env: world.sim.env }), reporter };
  }

  /** Resolves with the step that it took. */
  async function apply(args) {
    const { project } = world.sim;
    const inputs = { ...handler.check(args, project), project };
    const { changed, replaces = [] } = world.saved ? handler.diff(world.saved.state, inputs) : {};
    const step = !world.saved ? "create" : replaces.length > 0 ? "replace" : changed ? "update" : "same";
    if (step === "same") return step;
    const { id, state } =
      step === "update"
        ? { id: world.saved.id, state: await handler.update(world.saved, inputs, services()) }
        : await handler.create(inputs, services());
    world.saved = { id, state: { ...state, project } };
    return step;
  }
  return world;
}
