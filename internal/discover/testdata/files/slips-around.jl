using Test, Dates,

@testitem "after a comma" begin end
import Base:
@testmodule AfterAColon begin end
using TestItems: @testitem as @item, @testsnippet
@ testitem "with a space" begin end
@testmodule LacksItsEnd begin
@testsnippet HasTwo begin
    end
end
