@testitem "writes subtractive pairs" begin
    @test roman(4) == "IV"
    @test roman(90) == "XC"
    @test roman(444) == "CDXLIV"
end

@testitem "writes years" setup=[Landmarks] begin
    for (year, numeral) in Landmarks.YEARS
        @test roman(year) == numeral
    end
end

@testitem "refuses numbers out of range" tags=[:errors] begin
    @test_throws DomainError roman(0)
    @test_throws DomainError roman(4000)
end
