# A template that mentions @testitem.
function {{name}}(
