"""Runs in the engines' Python. It validates each file in a folder, and makes GLSL and OSL of its nodes."""

import sys
from pathlib import Path

import MaterialX as mx
from MaterialX import PyMaterialXGenGlsl, PyMaterialXGenOsl, PyMaterialXGenShader

for path in sorted(Path(sys.argv[1]).iterdir()):
    document, ours = mx.createDocument(), mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), document)
    mx.readFromXmlFile(ours, str(path))
    document.importLibrary(ours)
    is_valid, message = document.validate()
    for kind in (PyMaterialXGenGlsl.GlslShaderGenerator, PyMaterialXGenOsl.OslShaderGenerator):
        generator = kind.create()
        context = PyMaterialXGenShader.GenContext(generator)
        context.registerSourceCodeSearchPath(mx.getDefaultDataSearchPath())
        for definition in ours.getNodeDefs():
            node = document.addNodeInstance(document.getNodeDef(definition.getName()))
            assert generator.generate("shader", node, context).getSourceCode("pixel")
    print(path.name, "ok" if is_valid else message)
