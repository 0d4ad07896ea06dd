"""A model as if the first release had saved it, which knew no conventions of resources."""

from latalign.models.migration import migrate


def without_conventions(model):
    state = model.state()
    del state.config["conventions"]
    target = {"kind": model.target.kind}
    migrate({"format": 1, "method": model.method, "target": target, "config": state.config}, {})
    return model.restore(model.method, model.target, state, {})
